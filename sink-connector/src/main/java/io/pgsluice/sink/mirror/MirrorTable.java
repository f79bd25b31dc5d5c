package io.pgsluice.sink.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.Layout;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Column;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.schema.Actor;
import io.pgsluice.sink.schema.Item;
import io.pgsluice.sink.schema.Switch;
import io.pgsluice.type.BuiltinTypes;
import io.pgsluice.type.ValueCodec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mirror's table, as the rows of one definition are written to it.
 *
 * @param written the columns that get a value
 * @param columns the target's, for each of those
 * @param positions for each of those, its place in the definition; -1 for one that was added since,
 *     and gets its fill value
 * @param early the places of the definition's columns that the table has yet to get
 * @param role the one to write as, if not the sink's own
 */
public record MirrorTable(
    TableDefinition sent,
    TargetTable written,
    List<TargetColumn> columns,
    List<Integer> positions,
    List<Integer> early,
    Traits traits,
    @Nullable String role) {
  /** Text is never rounded, so a type that is too narrow shows by itself. */
  private static final Set<String> UNROUNDED = Set.of("text", "varchar", "varbit");

  /** One that the source describes, whose columns are matched by number. */
  public static Optional<MirrorTable> described(Session session, Item item, TableDefinition sent) {
    Item.Copy copy = requireNonNull(item.copy());
    Map<Integer, TargetColumn> present =
        TargetColumn.of(session, copy.oid()).stream()
            .collect(Collectors.toMap(TargetColumn::number, column -> column));
    Map<Integer, TargetColumn> matched = new LinkedHashMap<>();
    Map<TargetColumn, Column> added = new LinkedHashMap<>();
    for (Layout.Attribute column : copy.shaped().columns()) {
      TargetColumn target = present.get(copy.columns().get(column.number()));
      int position = sent.numbers().indexOf(column.number());
      if (target != null && position >= 0) {
        matched.put(position, target);
      } else if (target != null && column.number() > requireNonNull(sent.lineage()).width()) {
        added.put(target, target.base().at(column.number(), column.fill()));
      }
    }
    int width = requireNonNull(copy.shaped().layout()).width();
    List<Integer> early =
        IntStream.range(0, sent.columns().size())
            .filter(i -> sent.columns().get(i).number() > width)
            .boxed()
            .toList();
    return Traits.of(session, copy.oid()).map(traits -> of(sent, matched, added, early, traits));
  }

  /** One that has the source's name, and whose columns are matched by theirs. */
  public static Optional<MirrorTable> named(Session session, TableDefinition sent) {
    long oid =
        Long.parseLong(
            session.text("select coalesce(to_regclass(?)::oid, 0)::text", Sql.name(sent.table())));
    List<TargetColumn> present = TargetColumn.of(session, oid);
    Map<Integer, TargetColumn> matched = new TreeMap<>();
    present.stream()
        .filter(column -> sent.columnNames().contains(column.name()))
        .forEach(column -> matched.put(sent.columnNames().indexOf(column.name()), column));
    return Traits.of(session, oid)
        .map(
            traits -> {
              List<String> missing =
                  IntStream.range(0, sent.columns().size())
                      .filter(i -> !matched.containsKey(i))
                      .mapToObj(sent.columnNames()::get)
                      .toList();
              if (!missing.isEmpty()) {
                throw SluiceException.fatal(
                    "Its table lacks the columns "
                        + missing
                        + ". Add them, or set ddl.capture on the source");
              }
              return of(sent, matched, Map.of(), List.of(), traits);
            });
  }

  private static MirrorTable of(
      TableDefinition sent,
      Map<Integer, TargetColumn> matched,
      Map<TargetColumn, Column> added,
      List<Integer> early,
      Traits traits) {
    List<Integer> positions =
        Stream.concat(matched.keySet().stream(), added.keySet().stream().map(column -> -1))
            .toList();
    List<TargetColumn> columns =
        Stream.concat(matched.values().stream(), added.keySet().stream()).toList();
    if (!positions.containsAll(sent.key())) {
      throw SluiceException.fatal("Its table lacks a column of its key");
    }
    List<Column> cells =
        Stream.concat(
                matched.entrySet().stream()
                    .map(
                        match -> sent.columns().get(match.getKey()).named(match.getValue().name())),
                added.values().stream())
            .toList();
    TargetTable written =
        new TargetTable(
            traits.name(),
            columns.stream().map(TargetColumn::name).toList(),
            TableDefinition.of(
                sent.table(),
                sent.topic(),
                cells,
                sent.key().stream().map(positions::indexOf).toList()),
            false,
            columns.stream().collect(Collectors.toMap(TargetColumn::name, TargetColumn::type)));
    if (traits.trusted() && traits.shared()) {
      throw SluiceException.fatal(Actor.LESSER_PARTITION);
    }
    return new MirrorTable(
        sent, written, columns, positions, early, traits, traits.trusted() ? null : traits.owner());
  }

  /**
   * Throws unless every column has a type that takes the source's values. A read must have no
   * column that the table lacks, either.
   */
  void requireFit(boolean read) {
    for (int i = 0; i < columns.size(); i++) {
      TargetColumn column = columns.get(i);
      Column cell = written.definition().columns().get(i);
      if (!column.holds(cell)
          && (read || !UNROUNDED.contains(BuiltinTypes.name(column.base().type())))) {
        throw SluiceException.fatal(
            "Column "
                + column.name()
                + " has another type than at the source. Unless ddl.capture brings that change,"
                + " make it by hand");
      }
    }
    if (read && !early.isEmpty()) {
      throw lacks(early.get(0));
    }
  }

  /** The places of the written columns that Postgres does not compute. */
  List<Integer> stored() {
    return IntStream.range(0, columns.size())
        .filter(i -> !columns.get(i).base().generated())
        .boxed()
        .toList();
  }

  /** The start of an INSERT of those, up to its SELECT. */
  String insertSql() {
    return "insert into "
        + written.sql()
        + (stored().isEmpty()
            ? " "
            : " (" + Sql.list(stored(), written::column) + ") overriding system value ");
  }

  /** That the key of a row with this alias has these cells. */
  String keySql(String alias, IntFunction<String> cell) {
    List<Integer> key = written.definition().key();
    return IntStream.range(0, key.size())
        .mapToObj(
            k -> {
              TargetColumn column = columns.get(key.get(k));
              return alias
                  + "."
                  + written.column(key.get(k))
                  + (column.domain() ? "::" + column.type() : "")
                  + " "
                  + column.equalsSql()
                  + " "
                  + cell.apply(k);
            })
        .collect(joining(" and "));
  }

  boolean indexed() {
    Set<String> key =
        written.definition().key().stream().map(written.columns()::get).collect(Collectors.toSet());
    return traits.uniqueKeys().stream().anyMatch(key::containsAll);
  }

  /** Gives a change the written columns. */
  UnaryOperator<Change> fitter() {
    if (positions.equals(IntStream.range(0, sent.columns().size()).boxed().toList())) {
      return change -> change;
    }
    List<ValueCodec> codecs = ValueCodec.of(sent);
    return change -> {
      Row after = change.after();
      for (int position : early) {
        // A source that is behind gives older rows the later columns, with their fill values.
        String fill = sent.columns().get(position).fill();
        String cell = after == null || after.unchanged(position) ? fill : after.cell(position);
        ValueCodec codec = codecs.get(position);
        if (!Optional.ofNullable(cell)
            .map(codec::canonical)
            .equals(Optional.ofNullable(fill).map(codec::canonical))) {
          throw lacks(position);
        }
      }
      return new Change(
          written.definition(), change.op(), fit(change.before()), fit(after), change.commit());
    };
  }

  /** Runs statements on it, with its triggers silent, and as its owner. */
  void write(Session session, Consumer<Actor> statements) {
    Switch.around(
        session,
        Stream.concat(
                traits.silencers().stream(),
                role == null ? Stream.empty() : traits.rights().stream())
            .toList(),
        () -> statements.accept(new Actor(session, role)));
  }

  private @Nullable Row fit(@Nullable Row row) {
    Row picked = row == null ? null : row.pick(positions);
    if (picked == null || !positions.contains(-1)) {
      return picked;
    }
    @Nullable String[] cells = picked.copyOfCells();
    for (int i = 0; i < cells.length; i++) {
      cells[i] = positions.get(i) < 0 ? written.definition().columns().get(i).fill() : cells[i];
    }
    return Row.of(cells, picked.unchangedColumns());
  }

  private SluiceException lacks(int position) {
    return SluiceException.fatal(
        "Its table has yet to get column " + sent.columns().get(position).name());
  }
}

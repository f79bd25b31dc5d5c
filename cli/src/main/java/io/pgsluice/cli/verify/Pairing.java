package io.pgsluice.cli.verify;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.control.Sync;
import io.pgsluice.model.Column;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Definitions;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.source.mask.ColumnMask;
import io.pgsluice.source.mask.JsonMask;
import io.pgsluice.source.mask.Mould;
import io.pgsluice.source.mask.RowMask;
import io.pgsluice.source.table.Masking;
import io.pgsluice.source.table.RowFilter;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.type.BuiltinTypes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds each table's copy, and which of its columns hold the source's. */
final class Pairing {
  private static final String COLLATION =
      """
      select concat_ws(' ', datcollate, to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale') from pg_database d
      where datname = current_database()\
      """;

  private static final Pattern NUMBER =
      Pattern.compile("smallint|integer|bigint|real|double precision|numeric(\\([-\\d,]+\\))?");

  private final Databases databases;
  private final Definitions definitions = new Definitions();
  private final boolean mirrors;
  private final Hashing hashing;
  private final boolean sameCollation;

  Pairing(Databases databases) {
    this.databases = databases;
    mirrors = databases.pipeline().sinkConfig().mirrors();
    hashing = Hashing.between(databases.source(), databases.target());
    sameCollation = databases.source().text(COLLATION).equals(databases.target().text(COLLATION));
  }

  /** For a table that needs no look at its rows. */
  Optional<Comparison> verdict(SourceTable table, TableState.Live live) {
    if (live.appended()
        || (!mirrors
            && live.sync().kind() == Sync.Kind.CHANGES_ONLY
            && table.selection().skipsFirstRead())) {
      return Optional.of(
          Comparison.not(
              Comparison.Result.SKIPPED,
              table,
              live.appended() ? "It has a row for each change." : "It has had no first read."));
    }
    Set<String> there = typesOf(live).keySet();
    Optional<String> gone =
        there.isEmpty()
            ? Optional.of("Table " + live.table())
            : live.columns().stream()
                .filter(name -> !name.isEmpty() && !there.contains(name))
                .findFirst()
                .map(name -> "Column " + name);
    return gone.map(
        what ->
            Comparison.not(Comparison.Result.DIFFERS, table, what + " is gone from the target."));
  }

  /** Empty while the target has yet to follow a change of its columns. */
  Optional<Pair> pair(SourceTable table, TableState.Live live) {
    List<Column> sent = table.definition().columns();
    List<Column> known =
        definitions
            .find(databases.target(), live.definition())
            .map(TableDefinition::columns)
            .orElse(List.of());
    Map<String, String> names = new LinkedHashMap<>();
    for (Column column : sent) {
      OptionalInt place =
          IntStream.range(0, known.size())
              .filter(
                  i -> known.get(i).name().equals(column.name()) && known.get(i).hasTypeOf(column))
              .findAny();
      if (place.isEmpty()) {
        return Optional.empty();
      }
      String name = mirrors ? column.name() : live.columns().get(place.getAsInt());
      // A schema policy can leave a column out.
      if (!name.isEmpty()) {
        names.put(column.name(), name);
      }
    }
    Masking masking = table.selection().masking();
    List<CatalogColumn> key = table.keyColumns();
    boolean indexed =
        !key.isEmpty()
            && table.definition().key().stream().noneMatch(masking::masks)
            && !table.selection().declaredKey()
            && key.stream().noneMatch(column -> BuiltinTypes.name(column.baseType()).isEmpty());
    List<String> keyTypes =
        indexed
            ? key.stream().map(column -> BuiltinTypes.sqlName(column.toColumn(null))).toList()
            : List.of();
    RowFilter filter = table.selection().filter();
    Map<String, String> types = typesOf(live);
    String version = "xmin::text::int8";
    Rows source =
        new Rows(
            databases::source,
            table.searchPath(),
            table.catalog().fromSql(),
            filter == null ? "true" : filter.sql(),
            table.columns().stream()
                .filter(column -> names.containsKey(column.name()) || !masking.columns().isEmpty())
                .map(
                    column ->
                        asStored(
                            column,
                            masking.columns().isEmpty()
                                ? types.get(names.get(column.name()))
                                : null))
                .toList(),
            key.stream().map(column -> Sql.name(column.name())).toList(),
            keyTypes,
            table.catalog().root().logged() && table.catalog().selectable() ? version : "0",
            hashing);
    Rows target =
        new Rows(
            databases::target,
            mirrors ? table.searchPath() : "",
            mirrors ? table.catalog().fromSql() : Sql.name(live.table()),
            !mirrors && types.containsKey(TargetTable.DELETED)
                ? "not " + TargetTable.DELETED
                : "true",
            names.values().stream().map(Sql::name).toList(),
            key.stream().map(column -> Sql.name(requireNonNull(names.get(column.name())))).toList(),
            keyTypes,
            version,
            hashing);
    boolean ordered = indexed && key.stream().allMatch(this::sortsAlike);
    return Optional.of(
        masking.columns().isEmpty()
            ? new Pair(table, live, source, target, ordered)
            : masked(new Pair(table, live, source, target, ordered), List.copyOf(names.keySet())));
  }

  /** {@code compared} are the columns that the target has. */
  private Pair masked(Pair plain, List<String> compared) {
    SourceTable table = plain.table();
    List<ColumnMask> masks = table.selection().masking().columns();
    RowMask mask = new RowMask(masks, databases.masks().key());
    List<Integer> positions =
        compared.stream().map(table.definition().columnNames()::indexOf).toList();
    List<Integer> key = table.definition().key().stream().map(positions::indexOf).toList();
    List<Integer> documents =
        masks.stream()
            .filter(column -> column.mask().mould().is(Mould.Family.JSON))
            .map(column -> positions.indexOf(column.position()))
            .filter(at -> at >= 0)
            .toList();
    // Postgres prints jsonb in a way of its own.
    UnaryOperator<Row> compact =
        row -> {
          @Nullable String[] cells = row.copyOfCells();
          documents.forEach(
              at -> cells[at] = Optional.ofNullable(cells[at]).map(JsonMask::compact).orElse(null));
          return Row.of(cells);
        };
    return new Pair(
        table,
        plain.live(),
        new MaskedRows(
            plain.source().rows(), row -> compact.apply(mask.of(row).pick(positions)), key),
        new MaskedRows(plain.target().rows(), compact, key),
        plain.ordered());
  }

  private boolean sortsAlike(CatalogColumn column) {
    return column.collateSql().isEmpty()
        || (column.collateSql().endsWith("\"default\"") ? sameCollation : mirrors);
  }

  private Map<String, String> typesOf(TableState.Live live) {
    return databases
        .target()
        .query(
            "select attname, format_type(atttypid, atttypmod) from pg_attribute where attrelid ="
                + " to_regclass(?) and attnum > 0",
            row -> Map.entry(row.getString(1), row.getString(2)),
            Sql.name(live.table()))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** A column that you have made wider on the target prints the same number in another way. */
  private static String asStored(CatalogColumn column, @Nullable String targetType) {
    boolean widened =
        targetType != null
            && !targetType.equals(column.declaredSql())
            && NUMBER.matcher(targetType).matches()
            && NUMBER.matcher(column.declaredSql()).matches();
    return Sql.name(column.name()) + (widened ? "::text::" + targetType : "");
  }
}

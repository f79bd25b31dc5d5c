package io.pgsluice.sink.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Sync;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Column;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.Policy;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.config.Writing;
import io.pgsluice.sink.layout.ExistingTable;
import io.pgsluice.sink.layout.ForeignTypes;
import io.pgsluice.sink.layout.Names;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Schemas;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.type.BuiltinTypes;
import io.pgsluice.wire.JsonValues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table in step with the fields of a foreign topic. Its definition has every field that has
 * come so far.
 */
final class ForeignLayout {
  /**
   * A definition's records as rows of the table.
   *
   * @param arrays the columns that are arrays, where the records have JSON
   * @param clashes the error for each field that only a null can come in
   */
  record Fit(
      TargetTable table,
      List<Integer> positions,
      List<Integer> arrays,
      Map<Integer, String> clashes,
      Optional<String> otherKey) {
    Change apply(Change received) {
      Change change =
          received.definition().id().equals(table.definition().id())
              ? received
              : received.reshaped(table.definition(), positions);
      if (arrays.isEmpty() || change.after() == null) {
        return change;
      }
      @Nullable String[] cells = change.newRow().copyOfCells();
      for (int column : arrays) {
        String json = cells[column];
        cells[column] =
            json != null && json.startsWith("[")
                ? ForeignTypes.arrayText(JsonValues.readExactly(json.getBytes(UTF_8)))
                : json;
      }
      return change.withAfter(Row.of(cells, change.newRow().unchangedColumns()));
    }
  }

  private final Session session;
  private final SinkConfig config;
  private final Placement placement;

  ForeignLayout(Session session, SinkConfig config, Placement placement) {
    this.session = session;
    this.config = config;
    this.placement = placement;
  }

  boolean exists(TableState state, @Nullable TargetTable known) {
    return ExistingTable.find(session, known == null ? withoutColumns(state, false) : known)
        .isPresent();
  }

  /** A table that exists, by its bookkeeping columns alone. */
  TargetTable bare(TableState state) {
    ExistingTable found = ExistingTable.find(session, withoutColumns(state, false)).orElseThrow();
    found
        .ownershipProblem()
        .or(() -> placement.names().collision(withoutColumns(state, false)))
        .ifPresent(
            problem -> {
              throw SluiceException.fatal(problem);
            });
    TargetTable table =
        withoutColumns(
            state,
            found.attributes().containsKey(TargetTable.OP) || config.asksToAppend(state.source()));
    ExistingTable.find(session, table).orElseThrow().extend();
    return table;
  }

  private TargetTable withoutColumns(TableState state, boolean appended) {
    return placement
        .names()
        .target(state, TableDefinition.of(state.source(), "", List.of(), List.of()), appended);
  }

  /** {@code known} is the table as it was last written, if it ever was. */
  Fit fit(TableState state, @Nullable TargetTable known, TableDefinition incoming) {
    Optional<ExistingTable> found =
        known == null ? Optional.empty() : ExistingTable.find(session, known);
    TargetTable table = found.isPresent() ? requireNonNull(known) : create(state, incoming);
    Optional<SinkConfig.WriteMode> asked =
        config.settings().get(SinkConfig.WRITE_MODE, state.source());
    if (asked.isPresent()
        && asked.get()
            != (table.appended() ? SinkConfig.WriteMode.APPEND : SinkConfig.WriteMode.MERGE)) {
      throw SluiceException.fatal(
          table.name()
              + " was made for another write.mode. Rename or drop it, and the sink creates it"
              + " anew");
    }
    Map<String, ExistingTable.Attribute> attributes =
        found.or(() -> ExistingTable.find(session, table)).orElseThrow().attributes();
    List<Column> columns = new ArrayList<>(table.definition().columns());
    List<String> names = new ArrayList<>(table.columns());
    List<String> wantedNames = new Names(config.settings()).columns(incoming);
    List<String> knownFields = table.definition().columnNames();
    Policy policy = Policy.of(config, state.source());
    Map<Integer, String> clashes = new HashMap<>();
    for (int i = 0; i < wantedNames.size(); i++) {
      Column field = incoming.columns().get(i);
      int at = knownFields.indexOf(field.name());
      if (at >= 0) {
        Optional<Column> widened = widen(table, at, attributes.get(names.get(at)), field);
        columns.set(at, widened.orElse(columns.get(at)));
        if (widened.isEmpty()) {
          clashes.put(
              i,
              "field "
                  + field.name()
                  + " has type "
                  + typeName(field)
                  + ", and its column "
                  + typeName(columns.get(at))
                  + ". To take both, run: ALTER TABLE "
                  + table.sql()
                  + " ALTER "
                  + table.column(at)
                  + " TYPE "
                  + typeName(
                      new Column(
                          "",
                          ForeignTypes.widened(columns.get(at).type(), field.type())
                              .orElse(BuiltinTypes.TEXT),
                          -1,
                          false)));
        }
      } else if (names.contains(wantedNames.get(i))) {
        clashes.put(
            i,
            "field "
                + field.name()
                + " would go to column "
                + wantedNames.get(i)
                + ", as another does. Set table."
                + state.source()
                + ".naming to source");
      } else if (attributes.containsKey(wantedNames.get(i))
          || (!policy.ignoresNewColumns() && policy.againstAnyChange().isEmpty())) {
        columns.add(field);
        names.add(wantedNames.get(i));
      } else if (!policy.ignoresNewColumns()) {
        clashes.put(
            i,
            "field "
                + field.name()
                + " is new, and "
                + policy.againstAnyChange().orElseThrow()
                + ". To take it, run: ALTER TABLE "
                + table.sql()
                + " ADD "
                + Sql.name(wantedNames.get(i))
                + " "
                + typeName(field));
      }
    }
    TableDefinition merged =
        columns.equals(table.definition().columns())
            ? table.definition()
            : TableDefinition.of(state.source(), "", columns, table.definition().key());
    TargetTable wider =
        new TargetTable(
            table.name(),
            names,
            merged,
            table.appended(),
            ownTypes(names, columns, table.definition(), attributes));
    if (!attributes.keySet().containsAll(names)) {
      ExistingTable.find(session, wider).orElseThrow().extend();
    }
    List<Integer> positions =
        merged.columnNames().stream().map(incoming.columnNames()::indexOf).toList();
    List<Integer> arrays =
        IntStream.range(0, positions.size())
            .filter(
                i ->
                    positions.get(i) >= 0
                        && incoming.columns().get(positions.get(i)).type() == ForeignTypes.JSONB
                        && wider.castSql(i).endsWith("[]"))
            .boxed()
            .toList();
    return new Fit(
        wider,
        positions,
        arrays,
        clashes,
        table.appended() || !incoming.keyed() || keyNames(incoming).equals(keyNames(merged))
            ? Optional.empty()
            : Optional.of(
                "its key has the fields "
                    + keyNames(incoming)
                    + ", and that of "
                    + table.name()
                    + " has "
                    + keyNames(merged)));
  }

  private TargetTable create(TableState state, TableDefinition incoming) {
    Writing writing = writing(incoming);
    TargetTable table = placement.names().target(state, incoming, writing.appends());
    Optional<ExistingTable> existing = ExistingTable.find(session, table);
    writing
        .problem()
        .or(() -> placement.names().collision(table))
        .or(() -> existing.flatMap(ExistingTable::problem))
        .ifPresent(
            problem -> {
              throw SluiceException.fatal(problem);
            });
    existing.ifPresentOrElse(
        ExistingTable::extend,
        () -> {
          Schemas.ensure(session, table.name().schema());
          session.execute(table.createSql(session) + "; " + table.indexSql());
        });
    return table;
  }

  /** A column whose type the user chose takes whatever Postgres can read as that. */
  private Optional<Column> widen(
      TargetTable table, int at, ExistingTable.@Nullable Attribute attribute, Column field) {
    Column column = table.definition().columns().get(at);
    if (attribute == null || attribute.type() != column.type()) {
      return Optional.of(column);
    }
    OptionalInt type = ForeignTypes.widened(column.type(), field.type());
    if (type.isEmpty() || type.getAsInt() == column.type()) {
      return type.isEmpty() ? Optional.empty() : Optional.of(column);
    }
    if (Policy.of(config, table.definition().table()).againstTypeChange(true).isPresent()) {
      return Optional.empty();
    }
    String sql = BuiltinTypes.sqlName(field);
    session.execute(
        "alter table "
            + table.sql()
            + " alter "
            + table.column(at)
            + " type "
            + sql
            + " using "
            + table.column(at)
            + "::text::"
            + sql);
    return Optional.of(field);
  }

  private static Map<String, String> ownTypes(
      List<String> names,
      List<Column> columns,
      TableDefinition before,
      Map<String, ExistingTable.Attribute> attributes) {
    Map<String, String> types = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      ExistingTable.Attribute attribute = attributes.get(names.get(i));
      if (attribute != null
          && attribute.type()
              != (i < before.columns().size() ? before.columns() : columns).get(i).type()) {
        types.put(names.get(i), attribute.typeSql());
      }
    }
    return types;
  }

  private static List<String> keyNames(TableDefinition definition) {
    return definition.key().stream().map(definition.columnNames()::get).sorted().toList();
  }

  private Writing writing(TableDefinition incoming) {
    return Writing.of(config, incoming, Sync.CHANGES_ONLY);
  }

  private String typeName(Column column) {
    return session.text("select format_type(?::int::oid, -1)", column.type());
  }
}

package io.pgsluice.sink.layout;

import io.pgsluice.control.Scope;
import io.pgsluice.model.Column;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.ScopeSql;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.type.BuiltinTypes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table on the target, and its name for each column of a definition.
 *
 * @param appended whether it has a row for each change
 * @param ownTypes the columns whose types are not the definition's, with the name of each
 */
public record TargetTable(
    TableName name,
    List<String> columns,
    TableDefinition definition,
    boolean appended,
    Map<String, String> ownTypes) {
  public static final String SEQUENCE = "_sluice_seq";
  public static final String DELETED = "_sluice_deleted";
  public static final String HASH = "_sluice_hash";
  public static final String ID = "_sluice_id";
  public static final String OP = "_sluice_op";

  public static TargetTable of(TableState.Live live, TableDefinition definition) {
    return new TargetTable(live.table(), live.columns(), definition, live.appended(), Map.of());
  }

  /** A shadow's columns go by position, so that names are settled only when it is put in place. */
  public static TargetTable shadow(TableName name, TableDefinition definition) {
    return new TargetTable(
        name,
        IntStream.range(0, definition.columns().size()).mapToObj(i -> "_sluice_c" + i).toList(),
        definition,
        false,
        Map.of());
  }

  /** The positions of the definition's columns that it has. */
  public List<Integer> present() {
    return IntStream.range(0, columns.size())
        .filter(i -> !columns.get(i).isEmpty())
        .boxed()
        .toList();
  }

  /** As if its definition had only the columns at these positions. */
  public TargetTable only(List<Integer> positions) {
    return new TargetTable(
        name,
        positions.stream().map(columns::get).toList(),
        definition.pick(positions),
        appended,
        ownTypes);
  }

  public TargetTable withOwnTypes(Map<String, String> types) {
    return new TargetTable(name, columns, definition, appended, types);
  }

  /** A condition on its bare column names. */
  public String within(@Nullable Scope scope) {
    List<Integer> numbers = definition.numbers();
    return new ScopeSql(
            number -> column(numbers.indexOf(number)), number -> castSql(numbers.indexOf(number)))
        .of(scope);
  }

  /** A cell as the log would spell it, which a cast to text does not always. */
  public static String textSql(String cell) {
    // A composite value whose fields are all null would pass for null itself.
    return "case when num_nonnulls(" + cell + ") > 0 then format('%s', " + cell + ") end";
  }

  public String sql() {
    return Sql.name(name);
  }

  public String column(int position) {
    return Sql.name(columns.get(position));
  }

  /** What a cell's text is cast to. */
  public String castSql(int position) {
    return ownTypes.getOrDefault(
        columns.get(position), BuiltinTypes.sqlName(definition.columns().get(position)));
  }

  /** Whether its rows are found by the hash of their values. */
  public boolean hashed() {
    return !definition.keyed() && !definition.foreign();
  }

  /** A row of the definition's columns, each after the qualifier. */
  public String row(String qualifier) {
    return "row(" + Sql.list(columns.size(), i -> qualifier + column(i)) + ")";
  }

  /** The key's columns, each after the qualifier. */
  public String key(String qualifier) {
    return Sql.list(definition.key(), i -> qualifier + column(i));
  }

  /** The bookkeeping columns, then the definition's. */
  public List<String> allColumns() {
    return Stream.concat(bookkeeping().keySet().stream(), columns.stream().map(Sql::name)).toList();
  }

  /** The bookkeeping columns and their types. */
  public Map<String, String> bookkeeping() {
    Map<String, String> types = new LinkedHashMap<>();
    types.put(SEQUENCE, "bigint");
    types.put(DELETED, "boolean not null default false");
    if (appended) {
      types.put(ID, "text");
      types.put(OP, "text");
    }
    if (hashed()) {
      types.put(HASH, "uuid");
    }
    return types;
  }

  /** The definition's column types as the target spells them. */
  public List<String> types(Session session) {
    definition.columns().forEach(BuiltinTypes::requireKnown);
    return session.texts(
        "select format_type(type::oid, modifier) from unnest(?::int[], ?::int[]) with ordinality c"
            + " (type, modifier, place) order by place",
        definition.columns().stream().mapToInt(Column::type).toArray(),
        definition.columns().stream().mapToInt(Column::modifier).toArray());
  }

  public String createSql(Session session) {
    List<String> types = types(session);
    StringJoiner body = new StringJoiner(", ");
    for (int i = 0; i < types.size(); i++) {
      body.add(
          column(i)
              + " "
              + types.get(i)
              + (definition.key().contains(i) && !appended ? " not null" : ""));
    }
    bookkeeping().forEach((column, type) -> body.add(column + " " + type));
    // Room on each page lets an update stay on it, which spares the indexes.
    return "create table "
        + sql()
        + " ("
        + body
        + ")"
        + (definition.keyed() && !appended ? " with (fillfactor = 90)" : "");
  }

  /** Empty if it needs none. */
  public String indexSql() {
    if (!definition.keyed()) {
      return hashed() ? "CREATE INDEX ON " + sql() + " (" + HASH + ");" : "";
    }
    return appended
        ? "CREATE INDEX ON " + sql() + " (" + key("") + ", " + SEQUENCE + ");"
        : "ALTER TABLE " + sql() + " ADD PRIMARY KEY (" + key("") + ");";
  }

  /**
   * What follows an INSERT to make it an upsert. The key is set too, since equal keys can be spelt
   * differently.
   */
  public String upsertSql() {
    return " on conflict ("
        + key("")
        + ") do update set "
        + Sql.list(allColumns(), column -> column + " = excluded." + column);
  }

  /**
   * The start of a statement that deletes rows, aliased {@code t}, that it joins to the relation
   * that follows.
   */
  public String deleteSql(boolean soft, String sequenceSql) {
    return soft
        ? "update "
            + sql()
            + " t set "
            + DELETED
            + " = true, "
            + SEQUENCE
            + " = "
            + sequenceSql
            + " from "
        : "delete from " + sql() + " t using ";
  }
}

package io.pgsluice.sink.layout;

import io.pgsluice.model.Column;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.type.Widening;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A relation that already has a target's name, and whether rows of a definition fit it. */
public final class ExistingTable {
  /** {@code typeSql} has no modifier. */
  public record Attribute(
      int type, int modifier, boolean required, String typeSql, String fullTypeSql) {
    public boolean takes(Column column) {
      return type == column.type() && (modifier == -1 || modifier == column.modifier());
    }

    /** Whether its type is the column's or a wider one. */
    public boolean holds(Column column) {
      return takes(column) || Widening.holds(column, asColumn());
    }

    public Column asColumn() {
      return new Column("", type, modifier, false);
    }
  }

  private record Index(boolean primary, boolean unique, Set<String> columns) {}

  private final Session session;
  private final TargetTable target;
  private final boolean table;
  private final Map<String, Attribute> attributes;
  private final List<Index> indexes;

  private ExistingTable(Session session, TargetTable target, boolean table) {
    this.session = session;
    this.target = target;
    this.table = table;
    this.attributes = attributes(session, target.name());
    indexes =
        session.query(
            """
            select indisprimary, indisunique and indimmediate,
              array_to_json(array(select attname from pg_attribute where attrelid = indrelid and attnum = any (indkey[0:indnkeyatts - 1])))
            from pg_index where indrelid = ?::regclass and indisvalid and indpred is null and indexprs is null\
            """,
            row ->
                new Index(
                    row.getBoolean(1),
                    row.getBoolean(2),
                    Set.of(Json.read(row.getString(3), String[].class))),
            target.sql());
  }

  public static Optional<ExistingTable> find(Session session, TargetTable target) {
    return session
        .first(
            "select relkind in ('r', 'p') from pg_class where oid = to_regclass(?)",
            row -> row.getBoolean(1),
            target.sql())
        .map(table -> new ExistingTable(session, target, table));
  }

  public static Map<String, Attribute> attributes(Session session, TableName name) {
    Map<String, Attribute> attributes = new LinkedHashMap<>();
    session
        .query(
            """
            select attname, atttypid::int8, atttypmod, attnotnull and not atthasdef and attidentity = '',
              format_type(atttypid, -1), format_type(atttypid, atttypmod)
            from pg_attribute where attrelid = ?::regclass and attnum > 0 and not attisdropped\
            """,
            row ->
                Map.entry(
                    row.getString(1),
                    new Attribute(
                        (int) row.getLong(2),
                        row.getInt(3),
                        row.getBoolean(4),
                        row.getString(5),
                        row.getString(6))),
            Sql.name(name))
        .forEach(entry -> attributes.put(entry.getKey(), entry.getValue()));
    return attributes;
  }

  public static boolean exists(Session session, TableName name) {
    return session.test("select to_regclass(?) is not null", Sql.name(name));
  }

  public Map<String, Attribute> attributes() {
    return attributes;
  }

  /** Why the sink may not change its rows at all, with the remedy. */
  public Optional<String> ownershipProblem() {
    if (!table || (!attributes.containsKey(TargetTable.SEQUENCE) && !empty())) {
      return Optional.of(
          target.name()
              + " exists, and is not an empty table or one of pgsluice's. Set table."
              + target.definition().table()
              + ".target.table to another name."
              + otherwise()
              + (table
                  ? " Or let the sink change its rows: ALTER TABLE "
                      + target.sql()
                      + " ADD "
                      + TargetTable.SEQUENCE
                      + " bigint;"
                  : ""));
    }
    return Optional.empty();
  }

  /** Why the sink will not write to it, with the remedy. */
  public Optional<String> problem() {
    return ownershipProblem().or(this::shapeProblem);
  }

  private String otherwise() {
    return " Or rename or drop " + target.name() + ", and the sink creates it anew.";
  }

  private Optional<String> shapeProblem() {
    if (attributes.containsKey(TargetTable.OP)
        ? !target.appended()
        : target.appended() && target.definition().keyed() && !empty()) {
      return Optional.of(
          target.name()
              + " holds "
              + (target.appended() ? "merged" : "appended")
              + " rows. Set table."
              + target.definition().table()
              + ".write.mode to match, or its target.table to another name."
              + otherwise());
    }
    // Another topic's values take the types that they find.
    return Stream.of(
            target.definition().foreign() ? Optional.<String>empty() : wrongTypes(), wrongKey())
        .flatMap(Optional::stream)
        .reduce((a, b) -> a + " " + b)
        .map(problem -> problem + otherwise());
  }

  /** Adds the columns and the index that it lacks. */
  public void extend() {
    Map<String, String> wanted = new LinkedHashMap<>();
    List<String> types = target.types(session);
    IntStream.range(0, types.size())
        .forEach(i -> wanted.put(target.columns().get(i), types.get(i)));
    wanted.putAll(target.bookkeeping());
    wanted.keySet().removeAll(attributes.keySet());
    if (!wanted.isEmpty()) {
      session.execute(
          "alter table "
              + target.sql()
              + " "
              + Sql.list(
                  wanted.entrySet(),
                  column -> "add " + Sql.name(column.getKey()) + " " + column.getValue()));
    }
    if (!indexed() && !target.indexSql().isEmpty()) {
      session.execute(target.indexSql());
    }
  }

  private Optional<String> wrongTypes() {
    List<String> types = target.types(session);
    List<String> changes = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      Column column = target.definition().columns().get(i);
      Attribute attribute = attributes.get(target.columns().get(i));
      if (attribute != null && !attribute.holds(column)) {
        changes.add(
            "ALTER "
                + target.column(i)
                + " TYPE "
                + types.get(i)
                + " USING "
                + target.column(i)
                + "::text::"
                + types.get(i));
      }
    }
    attributes.forEach(
        (name, attribute) -> {
          if (attribute.required() && !target.columns().contains(name)) {
            changes.add("ALTER " + Sql.name(name) + " DROP NOT NULL");
          }
        });
    return changes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The columns of "
                + target.name()
                + " differ from the source's. Run: ALTER TABLE "
                + target.sql()
                + " "
                + String.join(", ", changes)
                + ";");
  }

  private Optional<String> wrongKey() {
    boolean keyed = target.definition().keyed();
    if (target.appended()) {
      return keyed
              && indexes.stream().anyMatch(index -> index.unique() && index.columns().equals(key()))
          ? Optional.of(
              target.name() + " would get many rows for each key. Drop its unique index on that.")
          : Optional.empty();
    }
    if (indexes.stream().anyMatch(index -> index.primary() && !index.columns().equals(key()))) {
      return Optional.of(
          "The primary key of "
              + target.name()
              + " is not the source's key. Drop it"
              + (keyed ? " and run: " + target.indexSql() : "."));
    }
    return keyed && !indexed() && !empty()
        ? Optional.of(target.name() + " lacks the source's key. Run: " + target.indexSql())
        : Optional.empty();
  }

  private boolean indexed() {
    boolean keyed = target.definition().keyed();
    Set<String> wanted = new HashSet<>(keyed ? key() : Set.of(TargetTable.HASH));
    if (keyed && target.appended()) {
      wanted.add(TargetTable.SEQUENCE);
    }
    return indexes.stream()
        .anyMatch(
            index ->
                index.columns().equals(wanted) && (index.unique() || !keyed || target.appended()));
  }

  private Set<String> key() {
    return target.definition().key().stream()
        .map(target.columns()::get)
        .collect(Collectors.toSet());
  }

  private boolean empty() {
    return !session.test("select true from " + target.sql() + " limit 1");
  }
}

package io.pgsluice.sink.ddl;

import static java.util.Objects.requireNonNull;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.layout.ExistingTable;
import io.pgsluice.sink.layout.Names;
import io.pgsluice.sink.layout.TargetTable;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Alters the columns of one table, and keeps track of those that it has. */
final class ColumnDdl {
  private final Session session;
  private final TargetTable table;
  private final Set<String> ours = new HashSet<>();
  private final Set<String> retired = new LinkedHashSet<>();
  private Map<String, ExistingTable.Attribute> attributes;

  ColumnDdl(Session session, TargetTable table, List<String> retired) {
    this.session = session;
    this.table = table;
    this.attributes = read();
    this.retired.addAll(retired);
    this.ours.addAll(table.columns());
  }

  ExistingTable.@Nullable Attribute attribute(String name) {
    return attributes.get(name);
  }

  boolean madeByHand(String name) {
    return attributes.containsKey(name) && !ours.contains(name) && !retired.contains(name);
  }

  List<String> retired() {
    return retired.stream().filter(attributes::containsKey).toList();
  }

  /** Retires every column of the source's but these. */
  void keepOnly(Set<String> names) {
    ours.stream().filter(name -> !names.contains(name)).sorted().forEach(retired::add);
    ours.retainAll(names);
  }

  String alterTypeSql(ColumnChange change, boolean widening) {
    String name = Sql.name(change.name);
    return "ALTER TABLE "
        + table.sql()
        + " ALTER "
        + name
        + " TYPE "
        + change.typeSql
        + (widening ? "" : " USING " + fittingSql(change))
        + ";";
  }

  /** Throws {@link Obstacle}, with nothing changed. */
  void attempt(ColumnChange change, Runnable ddl) {
    String name = change.name;
    Set<String> wereOurs = Set.copyOf(ours);
    List<String> wereRetired = List.copyOf(retired);
    try {
      Obstacle.attempt(session, ddl);
    } catch (Obstacle e) {
      change.name = name;
      ours.clear();
      ours.addAll(wereOurs);
      retired.clear();
      retired.addAll(wereRetired);
      attributes = read();
      throw e;
    }
  }

  /** A view that uses the column. */
  Optional<String> viewOn(String column) {
    return session.first(
        """
        select ev_class::regclass::text from pg_depend join pg_rewrite r on classid = r.tableoid and objid = r.oid
        join pg_attribute on attrelid = refobjid and attnum = refobjsubid
        where refclassid = 'pg_class'::regclass and refobjid = ?::regclass and attname = ?\
        """,
        row -> row.getString(1),
        table.sql(),
        column);
  }

  /** Gives up the column's name, which another one needs. */
  void stepAside(ColumnChange change) {
    rename(change, Names.spare(change.name, "__renamed", attributes::containsKey));
  }

  void rename(ColumnChange change, String name) {
    free(name);
    alter("rename " + Sql.name(change.name) + " to " + Sql.name(name));
    ours.remove(change.name);
    assign(change, name);
  }

  void add(ColumnChange change) {
    String fill = Sql.literal(change.fill()) + "::" + change.typeSql;
    if (madeByHand(change.wanted)
        && requireNonNull(attribute(change.wanted)).takes(change.column)
        && session
            .lines(
                "select 1 from "
                    + table.sql()
                    + " where "
                    + Sql.name(change.wanted)
                    + " is not null limit 1")
            .isEmpty()) {
      if (change.fill() != null) {
        session.execute("update " + table.sql() + " set " + Sql.name(change.wanted) + " = " + fill);
      }
      assign(change, change.wanted);
      return;
    }
    free(change.wanted);
    add(change.wanted, change.typeSql, fill);
    assign(change, change.wanted);
  }

  /** Leaves the column as it is, and starts another with those of its values that fit. */
  void addVersion(ColumnChange change) {
    String name = spareVersion(change.wanted, 2);
    add(
        name,
        change.typeSql,
        change.name.isEmpty() ? Sql.literal(change.fill()) + "::" + change.typeSql : "null");
    if (!change.name.isEmpty()) {
      session.execute(
          "update "
              + table.sql()
              + " set "
              + Sql.name(name)
              + " = "
              + convertedSql(change, survives(Sql.name(change.name), change.typeSql)));
      ours.remove(change.name);
      retired.add(change.name);
    }
    assign(change, name);
  }

  void widen(ColumnChange change) {
    alter("alter " + Sql.name(change.name) + " type " + change.typeSql);
  }

  /** If any value would not survive, all stay in a column of the old type. */
  void retype(ColumnChange change) {
    String column = Sql.name(change.name);
    boolean survives = survives(column, change.typeSql);
    if (!survives) {
      String copy = spareVersion(change.name, 1);
      add(copy, requireNonNull(attribute(change.name)).fullTypeSql(), "null");
      session.execute(
          "update "
              + table.sql()
              + " set "
              + Sql.name(copy)
              + " = "
              + column
              + " where "
              + column
              + " is not null");
      retired.add(copy);
    }
    alter(
        "alter " + column + " type " + change.typeSql + " using " + convertedSql(change, survives));
  }

  private boolean survives(String column, String typeSql) {
    try {
      return session.savepoint(
          () ->
              session
                  .lines(
                      "select 1 from "
                          + table.sql()
                          + " where "
                          + column
                          + "::text::"
                          + typeSql
                          + "::text <> "
                          + column
                          + "::text limit 1")
                  .isEmpty());
    } catch (SluiceException e) {
      if (!e.badRow()) {
        throw e;
      }
      return false;
    }
  }

  /** A value that does not fit becomes null. Asking about each is slow, so that comes second. */
  private String convertedSql(ColumnChange change, boolean allSurvive) {
    return allSurvive ? Sql.name(change.name) + "::text::" + change.typeSql : fittingSql(change);
  }

  private String fittingSql(ColumnChange change) {
    String text = Sql.name(change.name) + "::text";
    return "CASE WHEN pgsluice._sluice_fits("
        + text
        + ", "
        + Sql.literal(requireNonNull(attribute(change.name)).fullTypeSql())
        + ", "
        + Sql.literal(change.typeSql)
        + ") THEN "
        + text
        + "::"
        + change.typeSql
        + " END";
  }

  /** With a constant default Postgres rewrites nothing. */
  private void add(String name, String typeSql, String fillSql) {
    alter(
        "add "
            + Sql.name(name)
            + " "
            + typeSql
            + " default "
            + fillSql
            + "; alter table "
            + table.sql()
            + " alter "
            + Sql.name(name)
            + " drop default");
  }

  /** Only a retired column makes way. */
  private void free(String name) {
    if (!attributes.containsKey(name)) {
      return;
    }
    if (!retired.contains(name)) {
      throw new Obstacle(
          "Another column of "
              + table.name()
              + " is named "
              + name
              + ". Rename or drop that one, or if the source has both, set table."
              + table.definition().table()
              + ".naming to source.");
    }
    String aside = Names.spare(name, "__dropped", attributes::containsKey);
    alter("rename " + Sql.name(name) + " to " + Sql.name(aside));
    retired.remove(name);
    retired.add(aside);
  }

  private String spareVersion(String name, int first) {
    return IntStream.iterate(first, n -> n + 1)
        .mapToObj(n -> Names.version(name, n))
        .filter(version -> !attributes.containsKey(version))
        .findFirst()
        .orElseThrow();
  }

  private void assign(ColumnChange change, String name) {
    change.name = name;
    ours.add(name);
  }

  private void alter(String action) {
    session.execute("alter table " + table.sql() + " " + action);
    attributes = read();
  }

  private Map<String, ExistingTable.Attribute> read() {
    return ExistingTable.attributes(session, table.name());
  }
}

package io.pgsluice.sink.apply;

import static java.util.stream.Collectors.joining;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.layout.TargetTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Writes last versions in one statement, so that every unchanged cell is read from the table as it
 * was before any of them. For one use.
 */
final class Merge {
  private final TargetTable table;
  private final TableDefinition definition;
  private final boolean soft;
  private final List<Collapse.Version> versions;
  private final String key;
  private final Given given;

  Merge(TargetTable table, boolean soft, List<Collapse.Version> versions) {
    this.table = table;
    this.definition = table.definition();
    this.soft = soft;
    this.versions = versions;
    this.key = Sql.list(definition.key(), i -> "v.c" + i);
    this.given = new Given(table, versions, this::removed);
  }

  /** The sequences of those whose key the table has, in a deleted row too. */
  Set<Long> known(Session session) {
    return new HashSet<>(
        session.query(
            "select v.seq from "
                + given.keys().sql()
                + " join "
                + table.sql()
                + " t on "
                + sameKey(),
            row -> row.getLong(1),
            given.parameters()));
  }

  /** Takes rows that kept their keys, and returns how many of them the table has. */
  long update(Session session) {
    given.rows();
    String values =
        IntStream.range(0, definition.columns().size())
            .filter(i -> !definition.key().contains(i))
            .mapToObj(i -> ", " + table.column(i) + " = " + given.value(i, "t."))
            .collect(joining());
    return session.update(
        "update "
            + table.sql()
            + " t set _sluice_seq = v.seq, _sluice_deleted = false"
            + values
            + " from "
            + joinInKeyOrder(),
        given.parameters());
  }

  void upsert(Session session) {
    if (versions.stream().allMatch(this::removed)) {
      given.keys();
      session.update(table.deleteSql(soft, "v.seq") + joinInKeyOrder(), given.parameters());
      return;
    }
    given.flag("deleted", Collapse.Version::deleted).flag("removed", this::removed).rows();
    String origin = given.anyUnchanged() ? originJoin(given.origins(given::partial)) : "";
    // DISTINCT ON, since keys that differ as text can be equal, as 1.0 and 1.00 are.
    String sql =
        "with latest as (select distinct on ("
            + key
            + ") * from "
            + given.sql()
            + " order by "
            + key
            + ", seq desc),"
            + " removal as ("
            + table.deleteSql(soft, "v.seq")
            + "latest v where v.removed and "
            + sameKey()
            + ")"
            + " insert into "
            + table.sql()
            + " as t ("
            + String.join(", ", table.allColumns())
            + ") select v.seq, v.deleted, "
            + Sql.list(definition.columns().size(), i -> given.value(i, "o."))
            + " from latest v"
            + origin
            + " where not v.removed"
            + table.upsertSql();
    session.update(sql, given.parameters());
  }

  /** Another source may send a key change again, when the row has left its old key. */
  private String originJoin(String origin) {
    String atOrigin = "(" + table.key("o.") + ") = (" + origin + ")";
    return definition.foreign()
        ? " left join lateral (select * from "
            + table.sql()
            + " o where "
            + atOrigin
            + " union all select * from "
            + table.sql()
            + " t where "
            + sameKey()
            + " limit 1) o on v.unchanged is not null"
        : " left join " + table.sql() + " o on " + atOrigin;
  }

  private String sameKey() {
    return "(" + table.key("t.") + ") = (" + key + ")";
  }

  /** The order keeps the index's pages at hand. */
  private String joinInKeyOrder() {
    return "(select * from " + given.sql() + " order by " + key + ") v where " + sameKey();
  }

  /** A soft delete of a row whose values came in the same slice is written with them. */
  private boolean removed(Collapse.Version version) {
    return soft ? version.bare() : version.deleted();
  }
}

package io.pgsluice.sink.apply;

import static java.util.stream.Collectors.joining;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.postgres.TextArray;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.type.BuiltinTypes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes last versions in one statement, so that every unchanged cell is read from the table as it
 * was before any of them. Each column travels as one text array, which needs no work table.
 */
final class Merge {
  private final TargetTable table;
  private final TableDefinition definition;
  private final boolean soft;
  private final List<Collapse.Version> versions;
  private final String key;
  private final StringJoiner given = new StringJoiner(", ");
  private final List<Object> arrays = new ArrayList<>();

  Merge(TargetTable table, boolean soft, List<Collapse.Version> versions) {
    this.table = table;
    this.definition = table.definition();
    this.soft = soft;
    this.versions = versions;
    this.key = Sql.list(definition.key(), i -> "v.c" + i);
  }

  /** The sequences of those whose key the table has, in a deleted row too. */
  Set<Long> known(Session session) {
    giveKeys();
    return new HashSet<>(
        session.query(
            "select v.seq from (select " + given + ") v join " + table.sql() + " t on " + sameKey(),
            row -> row.getLong(1),
            arrays.toArray()));
  }

  /** Takes rows that kept their keys, and returns how many of them the table has. */
  long update(Session session) {
    BitSet unchanged = giveRows();
    String values =
        IntStream.range(0, definition.columns().size())
            .filter(i -> !definition.key().contains(i))
            .mapToObj(i -> ", " + table.column(i) + " = " + value(i, unchanged, "t."))
            .collect(joining());
    return session.update(
        "update "
            + table.sql()
            + " t set _sluice_seq = v.seq, _sluice_deleted = false"
            + values
            + " from "
            + joinInKeyOrder(),
        arrays.toArray());
  }

  void upsert(Session session) {
    if (versions.stream().allMatch(this::removed)) {
      giveKeys();
      session.update(table.deleteSql(soft, "v.seq") + joinInKeyOrder(), arrays.toArray());
      return;
    }

    give("deleted", "bool", "", flags(Collapse.Version::deleted));
    give("removed", "bool", "", flags(this::removed));
    BitSet unchanged = giveRows();
    String origin = unchanged.isEmpty() ? "" : giveOrigins();
    // DISTINCT ON, since keys that differ as text can be equal, as 1.0 and 1.00 are.
    String sql =
        "with latest as (select distinct on ("
            + key
            + ") * from (select "
            + given
            + ") v order by "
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
            + Sql.list(definition.columns().size(), i -> value(i, unchanged, "o."))
            + " from latest v"
            + origin
            + " where not v.removed"
            + table.upsertSql();
    session.update(sql, arrays.toArray());
  }

  private String sameKey() {
    return "(" + table.key("t.") + ") = (" + key + ")";
  }

  /** The order keeps the index's pages at hand. */
  private String joinInKeyOrder() {
    return "(select * from (select " + given + ") v order by " + key + ") v where " + sameKey();
  }

  private void giveKeys() {
    giveSequences();
    definition.key().forEach(i -> giveCells("c" + i, i, cells(i)));
  }

  /** Returns the columns that are unchanged in any of them. */
  private BitSet giveRows() {
    giveSequences();
    for (int i = 0; i < definition.columns().size(); i++) {
      giveCells("c" + i, i, cells(i));
    }
    BitSet unchanged = new BitSet();
    versions.stream()
        .filter(this::partial)
        .forEach(version -> unchanged.or(version.row().unchangedColumns()));
    if (!unchanged.isEmpty()) {
      give(
          "unchanged",
          "text",
          "::int[]",
          texts(version -> partial(version) ? version.row().unchangedColumns().toString() : null));
    }
    return unchanged;
  }

  private void giveSequences() {
    give("seq", "int8", "", versions.stream().mapToLong(Collapse.Version::sequence).toArray());
  }

  private String value(int column, BitSet unchanged, String holder) {
    return unchanged.get(column)
        ? "case when "
            + column
            + " = any (v.unchanged) then "
            + holder
            + table.column(column)
            + " else v.c"
            + column
            + " end"
        : "v.c" + column;
  }

  /** Returns the join that finds the rows that hold the unchanged cells. */
  private String giveOrigins() {
    for (int k = 0; k < definition.key().size(); k++) {
      int part = k;
      giveCells(
          "o" + k,
          definition.key().get(k),
          texts(version -> partial(version) ? version.origin().cells().get(part) : null));
    }
    return " left join "
        + table.sql()
        + " o on ("
        + table.key("o.")
        + ") = ("
        + Sql.list(definition.key().size(), k -> "v.o" + k)
        + ")";
  }

  /** A soft delete of a row whose values came in the same slice is written with them. */
  private boolean removed(Collapse.Version version) {
    return soft ? version.bare() : version.deleted();
  }

  private boolean partial(Collapse.Version version) {
    return version.row().partial() && !removed(version);
  }

  private void giveCells(String name, int column, TextArray cells) {
    give(name, "text", "::" + BuiltinTypes.sqlName(definition.columns().get(column)), cells);
  }

  private void give(String name, String elementType, String cast, Object array) {
    given.add("unnest(?::" + elementType + "[])" + cast + " as " + name);
    arrays.add(array);
  }

  private TextArray cells(int column) {
    boolean inKey = definition.key().contains(column);
    TextArray cells = new TextArray(versions.size());
    for (Collapse.Version version : versions) {
      if (inKey || !removed(version)) {
        cells.add(version.row(), column);
      } else {
        cells.add(null);
      }
    }
    return cells;
  }

  private TextArray texts(Function<Collapse.Version, @Nullable String> text) {
    TextArray texts = new TextArray(versions.size());
    versions.forEach(version -> texts.add(text.apply(version)));
    return texts;
  }

  private boolean[] flags(Predicate<Collapse.Version> flag) {
    boolean[] flags = new boolean[versions.size()];
    for (int i = 0; i < flags.length; i++) {
      flags[i] = flag.test(versions.get(i));
    }
    return flags;
  }
}

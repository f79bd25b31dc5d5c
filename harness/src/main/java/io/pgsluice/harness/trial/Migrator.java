package io.pgsluice.harness.trial;

import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/** One seed's schemas, and the random writes and table changes that they go through. */
final class Migrator {
  private static final List<String> TYPES =
      List.of("int", "text", "varchar(12)", "numeric(9,2)", "boolean", "float8");

  private final Session session;
  private final Random random;
  private final String mood;
  private final List<String> schemas = new ArrayList<>();
  private int names;

  /** The role must be able to create schemas. */
  Migrator(Session session, long seed) {
    this.session = session;
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    schemas.addAll(List.of("s" + seed + "_a", "s" + seed + "_b"));
    mood = "s" + seed + "_types.mood";
    schemas.forEach(schema -> session.execute("create schema " + schema));
    session.execute(
        "create schema s" + seed + "_types; create type " + mood + " as enum ('first')");
    for (int kind = 0; kind < 4; kind++) {
      create(schemas.get(0) + "." + fresh("t"), kind % 2 == 0, kind >= 2, "");
    }
  }

  /** Returns what it ran, if that was a table change. */
  Optional<String> step() {
    CatalogTable table =
        pick(
            Catalog.describe(
                session, listed -> listed.table() && schemas.contains(listed.name().schema())));
    if (random.nextInt(3) > 0) {
      session.execute(write(table));
      return Optional.empty();
    }
    String change =
        switch (random.nextInt(table.partitioned() ? 4 : 3)) {
          case 0, 1 -> changeColumn(table);
          case 2 -> changeTable(table);
          default -> changePartition(table);
        };
    session.execute(change);
    return Optional.of(change);
  }

  private void create(String name, boolean keyed, boolean partitioned, String persistence) {
    String sql =
        "create "
            + persistence
            + " table "
            + name
            + " (id int not null"
            + (keyed ? " primary key" : "")
            + ", mood "
            + mood
            + ", big text, "
            + fresh("c")
            + " int, "
            + fresh("c")
            + " varchar(12))"
            + (partitioned ? " partition by range (id);" : ";")
            + "alter table "
            + name
            + " alter big set storage external;"
            + (keyed ? "" : "alter table " + name + " replica identity full;")
            + (partitioned
                ? IntStream.range(0, 3)
                    .mapToObj(slot -> partition(name, slot, !keyed))
                    .collect(joining())
                : "")
            + "insert into "
            + name
            + " (id, mood, big) select g, (enum_range(null::"
            + mood
            + "))[1], repeat(md5(g::text), g % 2 * 80) from generate_series(0, 29, 3) g;";
    session.execute(sql);
  }

  private String write(CatalogTable table) {
    String name = Sql.name(table.name());
    List<CatalogColumn> free = free(table);
    String some = " where id % 7 = " + random.nextInt(7);
    List<Integer> slots = table.partitioned() ? slots(table) : List.of(0, 1, 2, 3, 4);
    int id = slots.isEmpty() ? 0 : 10 * pick(slots) + random.nextInt(10);
    String absent =
        table.root().key().isEmpty()
            ? "true"
            : "not exists (select from " + name + " where id = " + id + ")";
    return switch (slots.isEmpty() ? 5 : random.nextInt(6)) {
      case 0, 1 ->
          "insert into "
              + name
              + " (id, mood"
              + free.stream().map(column -> ", " + column.name()).collect(joining())
              + ") select "
              + id
              + ", "
              + label()
              + free.stream().map(column -> ", " + value(column.declaredSql())).collect(joining())
              + " where "
              + absent;
      case 2, 3 ->
          "update "
              + name
              + " set mood = "
              + label()
              + free.stream()
                  .filter(column -> random.nextBoolean())
                  .map(column -> ", " + column.name() + " = " + value(column.declaredSql()))
                  .collect(joining())
              + some;
      case 4 ->
          "update "
              + name
              + " set id = "
              + id
              + " where id = (select min(id) from "
              + name
              + ") and "
              + absent;
      default -> "delete from " + name + some + " and id % 2 = 0";
    };
  }

  private String changeColumn(CatalogTable table) {
    String alter = "alter table " + Sql.name(table.name()) + " ";
    String type = pick(TYPES);
    List<CatalogColumn> free = free(table);
    int kind = random.nextInt(free.size() < 2 ? 3 : 11);
    CatalogColumn column = kind < 3 ? table.columns().get(0) : pick(free);
    String name = column.name();
    return switch (kind) {
      case 0 -> alter + "add " + fresh("c") + " " + type;
      case 1 -> alter + "add " + fresh("c") + " " + type + " default " + value(type);
      case 2 -> alter + "add " + fresh("c") + " int default (random() * 1000)::int";
      case 3 -> alter + "drop " + name;
      case 4 -> alter + "rename " + name + " to " + fresh("c");
      case 5 ->
          alter
              + "drop "
              + name
              + "; "
              + alter
              + "add "
              + name
              + " "
              + column.declaredSql()
              + " default "
              + value(column.declaredSql());
      case 6 -> {
        String other = free.get((free.indexOf(column) + 1) % free.size()).name();
        yield alter
            + "rename "
            + name
            + " to spare; "
            + alter
            + "rename "
            + other
            + " to "
            + name
            + "; "
            + alter
            + "rename spare to "
            + other;
      }
      case 7 ->
          alter
              + "alter "
              + name
              + " drop default, alter "
              + name
              + " type "
              + switch (column.baseSql()) {
                case "integer" -> "bigint";
                case "character varying" -> "varchar(" + (20 + ++names) + ")";
                case "numeric" -> "numeric(" + (20 + ++names) + ",2)";
                default -> "text";
              };
      case 8 ->
          alter
              + "alter "
              + name
              + " drop default, alter "
              + name
              + " type int using length("
              + name
              + "::text) + id";
      case 9 -> "alter type " + mood + " add value '" + fresh("label") + "'";
      default ->
          "alter type "
              + mood
              + " rename value "
              + Sql.literal(pick(labels()))
              + " to '"
              + fresh("label")
              + "'";
    };
  }

  private String changeTable(CatalogTable table) {
    String name = Sql.name(table.name());
    String alter = "alter table " + name + " ";
    String sibling = table.name().schema() + "." + fresh("t");
    boolean keyed = !table.root().key().isEmpty();
    return switch (random.nextInt(12)) {
      case 0 -> alter + "rename to " + fresh("t");
      case 1 ->
          alter
              + "set schema "
              + schemas.get(1 - schemas.indexOf(table.name().schema()))
              + "; alter table "
              + schemas.get(1 - schemas.indexOf(table.name().schema()))
              + "."
              + table.name().name()
              + " rename to "
              + fresh("t");
      case 2 -> {
        String earlier = schemas.set(0, fresh(schemas.get(0).split("_", 2)[0] + "_n"));
        yield "alter schema " + earlier + " rename to " + schemas.get(0);
      }
      case 3 ->
          "create table "
              + sibling
              + " as table "
              + name
              + "; alter table "
              + sibling
              + " replica identity full";
      case 4 -> {
        create(sibling, true, false, "unlogged");
        yield "alter table " + sibling + " set logged";
      }
      case 5 -> {
        create(sibling, random.nextBoolean(), false, "");
        yield alter
            + "rename to "
            + fresh("t")
            + "; alter table "
            + sibling
            + " rename to "
            + table.name().name();
      }
      case 6 -> {
        session.execute("begin; drop table " + name);
        create(name, random.nextBoolean(), random.nextBoolean(), "");
        yield "commit -- dropped and made again: " + name;
      }
      case 7 -> {
        String part = fresh("k");
        yield !keyed
            ? "vacuum full " + name
            : alter
                + "add "
                + part
                + " int not null default 1, drop constraint "
                + primaryKey(table)
                + ", add primary key (id, "
                + part
                + ")";
      }
      case 8 ->
          table.partitioned() || !keyed
              ? "vacuum full " + name
              : alter + "replica identity " + (table.root().full() ? "default" : "full");
      case 9 ->
          table.partitioned() || !keyed
              ? "analyze " + name
              : alter + "replica identity full, drop constraint " + primaryKey(table);
      case 10 -> table.partitioned() ? "analyze " + name : alter + "alter id type bigint";
      default -> "truncate " + name;
    };
  }

  private String changePartition(CatalogTable table) {
    String name = Sql.name(table.name());
    List<Integer> slots = slots(table);
    int slot = random.nextInt(5);
    boolean full = table.root().full();
    if (slots.contains(slot)) {
      String leaf = Sql.name(table.leaves().get(slots.indexOf(slot)).name());
      return pick(
          List.of(
              "truncate " + leaf,
              "drop table " + leaf,
              "alter table " + name + " detach partition " + leaf));
    }
    String leaf = table.name().schema() + "." + fresh("p");
    return random.nextBoolean()
        ? partition(name, slot, full)
        : "create table "
            + leaf
            + " (like "
            + name
            + " including all);"
            + (full ? "alter table " + leaf + " replica identity full;" : "")
            + "insert into "
            + leaf
            + " (id) select generate_series("
            + 10 * slot
            + ", "
            + (10 * slot + 3)
            + "); alter table "
            + name
            + " attach partition "
            + leaf
            + bounds(slot);
  }

  private String partition(String table, int slot, boolean full) {
    String leaf = table.split("\\.", 2)[0] + "." + fresh("p");
    return "create table "
        + leaf
        + " partition of "
        + table
        + bounds(slot)
        + (full ? "alter table " + leaf + " replica identity full;" : "");
  }

  private static String bounds(int slot) {
    return " for values from (" + 10 * slot + ") to (" + (10 * slot + 10) + ");";
  }

  private static List<Integer> slots(CatalogTable table) {
    return table.leaves().stream()
        .map(leaf -> Integer.parseInt(leaf.levels().get(0).boundSql().split("[()]", 3)[1]) / 10)
        .toList();
  }

  private String primaryKey(CatalogTable table) {
    return session.text(
        "select conname from pg_constraint where conrelid = ?::int8::oid and contype = 'p'",
        table.oid());
  }

  /** Those that no change or write treats apart. */
  private static List<CatalogColumn> free(CatalogTable table) {
    return table.columns().stream().filter(column -> column.name().startsWith("c")).toList();
  }

  private List<String> labels() {
    return session.texts("select unnest(enum_range(null::" + mood + "))::text");
  }

  private String label() {
    return Sql.literal(pick(labels()));
  }

  private String value(String type) {
    return (random.nextInt(6) == 0
            ? "null"
            : type.equals("boolean")
                ? "" + random.nextBoolean()
                : "'" + random.nextInt(100_000) + "'")
        + "::"
        + type;
  }

  private String fresh(String start) {
    return start + ++names;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

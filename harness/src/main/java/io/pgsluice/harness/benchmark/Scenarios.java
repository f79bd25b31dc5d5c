package io.pgsluice.harness.benchmark;

import static java.util.stream.Collectors.joining;

import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The workloads, sized from the rows of the first. */
record Scenarios(long size) {

  private static final int TABLES = 500;
  private static final String DOCUMENT =
      """
      (select jsonb_object_agg('field' || f, jsonb_build_object('tag', md5(g || ':' || f), 'rank', f, 'open', f % 2 = 0))
      from generate_series(1, 240) f)\
      """;

  /**
   * One table, whose values come from the row's number {@code g}. An update also sets {@code
   * change}.
   */
  private record Shape(String columns, String key, String keyValues, String values, String change) {
    Shape(String columns, String key, String keyValues, String values) {
      this(columns, key, keyValues, values, "");
    }

    String create(String table) {
      return "create table "
          + table
          + " ("
          + columns
          + ", version int, primary key ("
          + key
          + "));";
    }

    String insert(String table, String first, String last) {
      return "insert into %s select %s, %s, 0 from generate_series((%s)::int8, %s) g;"
          .formatted(table, keyValues, values, first, last);
    }

    /** Picks rows all over the table by a prime stride, which comes to none twice in a round. */
    String scattered(String first, int count, long among) {
      return " where (%s) in (select %s from generate_series(%s, %3$s + %d) n, lateral (select 1 + n::int8 * 104729 %% %d as g) picked);"
          .formatted(key, keyValues, first, count - 1, among);
    }
  }

  private static final String SALE_COLUMNS =
      "buyer int not null, state text not null, total numeric(12,2), token uuid, gift boolean, memo"
          + " text, labels jsonb, sold_at timestamptz";
  private static final String SALE_VALUES =
      """
      g * 31 % 70001, (array['open', 'packed', 'sent', 'lost'])[1 + g % 4], g * 613 % 500000 / 100.0,
      md5('t' || g)::uuid, g % 7 = 0, 'ring twice, ' || md5(g::text),
      jsonb_build_object('till', g % 40, 'via', 'app'), clock_timestamp()\
      """;
  private static final Shape SALES =
      new Shape("id bigint, " + SALE_COLUMNS, "id", "g", SALE_VALUES);

  List<Scenario> all() {
    return List.of(
        sales(),
        mixed("wide", wide(), size / 10, ""),
        // Debezium cannot carry an update that leaves a document as it is.
        mixed(
            "documents",
            new Shape(
                "id bigint, body jsonb",
                "id",
                "g",
                DOCUMENT,
                ", body = body || jsonb_build_object('seen', t)"),
            size / 25,
            ""),
        mixed(
            "uuid-key",
            new Shape("id uuid, " + SALE_COLUMNS, "id", "md5(g::text)::uuid", SALE_VALUES),
            size,
            ""),
        mixed(
            "text-keys",
            new Shape(
                "region text, code text, " + SALE_COLUMNS,
                "region, code",
                "'region ' || g % 97, md5(g::text)",
                SALE_VALUES),
            size,
            ""),
        mixed(
            "five-indexes",
            SALES,
            size,
            Stream.of("buyer", "state", "total", "token", "sold_at")
                .map(column -> "create index on items (" + column + ");")
                .collect(joining())),
        changing(
            "hot-keys",
            100,
            transactions(
                size / 20,
                "update items set version = version + 1" + SALES.scattered("t * 20", 20, 100)),
            size),
        changing("huge-transaction", size, "update items set version = 1", size),
        changing(
            "one-row-transactions",
            1,
            transactions(size / 2, SALES.insert("items", "t + 2", "t + 2")),
            size / 2),
        keyless(),
        manyTables("many-tables"),
        changing("start-up", 1, "update items set version = 1", 1));
  }

  Scenario sales() {
    return mixed("sales", SALES, size, "");
  }

  /** Half inserts, four tenths updates and a tenth deletes, twenty to a transaction. */
  private static Scenario mixed(String name, Shape shape, long rows, String onTarget) {
    String added = rows + " + t * 10";

    return new Scenario(
        name,
        true,
        false,
        shape.create("items"),
        shape.insert("items", "1", rows + ""),
        rows,
        onTarget,
        transactions(
            rows / 20,
            shape.insert("items", added + " + 1", added + " + 10")
                + "update items set version = version + 1"
                + shape.change()
                + shape.scattered("t * 10", 8, rows)
                + "delete from items"
                + shape.scattered("t * 10 + 8", 2, rows)),
        rows / 20 * 20);
  }

  private static Scenario changing(String name, long rows, String backlog, long changes) {
    return new Scenario(
        name,
        true,
        false,
        SALES.create("items"),
        SALES.insert("items", "1", rows + ""),
        rows,
        "",
        backlog,
        changes);
  }

  /** Only inserts, which is all that Debezium's sink can do without a key. */
  private Scenario keyless() {
    return new Scenario(
        "keyless",
        false,
        false,
        "create table items ("
            + SALES.columns()
            + ", version int); alter table items replica identity full;",
        SALES.insert("items", "1", size + ""),
        size,
        "",
        transactions(size / 20, SALES.insert("items", "t * 20 + 1", "t * 20 + 20")),
        size / 20 * 20);
  }

  Scenario manyTables(String name) {
    long rows = Math.max(1, size / 5 / TABLES);
    String update = "update items%s set version = version + 1 where id = %s";
    return new Scenario(
        name,
        true,
        true,
        IntStream.range(0, TABLES).mapToObj(i -> SALES.create("items" + i)).collect(joining()),
        IntStream.range(0, TABLES)
            .mapToObj(i -> SALES.insert("items" + i, "1", rows + ""))
            .collect(joining()),
        rows * TABLES,
        "",
        transactions(
            rows * TABLES / 20,
            "for n in t * 20 .. t * 20 + 19 loop execute format('%s', n %% %d, 1 + n / %2$d); end loop;"
                .formatted(update, TABLES)),
        rows * TABLES);
  }

  private static Shape wide() {
    List<String> types =
        List.of("int", "text", "numeric(10,2)", "timestamptz", "boolean", "float8", "bigint");
    List<String> values =
        List.of(
            "g * 7 % 1000 + #",
            "left(md5(g || ':#'), 12)",
            "g % 9999 / 4.0 + #",
            "now() - (g + #) * interval '1 s'",
            "(g + #) % 3 = 0",
            "g / (# + 7.0)",
            "g * 1000003 + #");
    return new Shape(
        "id bigint, " + Sql.list(98, i -> "c" + i + " " + types.get(i % types.size())),
        "id",
        "g",
        Sql.list(98, i -> values.get(i % values.size()).replace("#", Integer.toString(i))));
  }

  /** The statements see their transaction's number as {@code t}. */
  private static String transactions(long count, String statements) {
    return "do $$ begin for t in 0 .. "
        + (count - 1)
        + " loop "
        + statements
        + " commit; end loop; end $$";
  }
}

package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.wire.Conversion;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Exact: generated values of every built-in type, through the read and through the log. */
@Isolated
class TypesIT {
  private static final long SEED = Long.getLong("seed", 20_270_101);
  private static final String STOCK = "org.apache.kafka.connect.json.JsonConverter";
  private static final int ROWS = 150;

  /** Types that Postgres keeps for itself, and that accept no input. */
  private static final List<String> INTERNAL =
      List.of(
          "pg_node_tree",
          "pg_ndistinct",
          "pg_dependencies",
          "pg_mcv_list",
          "pg_brin_bloom_summary",
          "pg_brin_minmax_multi_summary",
          "gtsvector");

  private static final List<String> KEY_TYPES =
      List.of(
          "float4",
          "float8",
          "numeric",
          "numeric(12,2)",
          "numeric(38,10)",
          "date",
          "time",
          "timestamp",
          "timestamptz",
          "bytea",
          "text",
          "interval");

  @ParameterizedTest(name = "{0} schemas.enable={1} decimal.format={2} {3}")
  @CsvSource({
    STOCK + ", false, NUMERIC, row",
    STOCK + ", false, BASE64, row",
    STOCK + ", true, BASE64, row",
    STOCK + ", true, NUMERIC, row",
    Conversion.PASS_THROUGH + ", false, NUMERIC, row",
    Conversion.PASS_THROUGH + ", true, NUMERIC, packed"
  })
  void everyValueArrivesExact(String converter, String schemas, String decimals, String format) {
    check(
        schemas.hashCode() + decimals.hashCode(),
        replication -> {
          replication
              .sourceConfig()
              .putAll(
                  Map.of(
                      "record.format",
                      format,
                      "key.converter",
                      converter,
                      "value.converter",
                      converter,
                      "key.converter.schemas.enable",
                      schemas,
                      "value.converter.schemas.enable",
                      schemas,
                      "value.converter.decimal.format",
                      decimals));
          replication
              .sinkConfig()
              .putAll(
                  Map.of("value.converter", converter, "value.converter.schemas.enable", schemas));
        });
  }

  static void check(int variant, Consumer<Replication> converters) {
    System.out.println("Generating values with -Dseed=" + SEED);
    Values values = new Values(SEED + variant);
    List<String> types = values.types();
    String columns =
        Sql.list(
            types.size(),
            i -> "c" + i + " " + types.get(i) + ", a" + i + " " + types.get(i) + "[]");
    try (Replication replication =
        TestStack.replication(
            "create table keyed (id int primary key, "
                + columns
                + "); create table keyless (like keyed); alter table keyless replica identity"
                + " full")) {
      Session source = replication.source();
      assertThat(
              source.texts(
                  """
                  select typname from pg_type t where typnamespace = 'pg_catalog'::regnamespace and typtype in ('b', 'r', 'm') and typname !~ '^_'
                    and not exists (select from pg_attribute where attrelid = 'keyed'::regclass and atttypid = t.oid)\
                  """))
          .as("types without a generator")
          .isSubsetOf(INTERNAL);
      KEY_TYPES.forEach(
          type ->
              source.execute(
                  "create table " + byKey(type) + " (k " + type + " primary key, n int)"));
      insert(source, values, 0);
      replication.setSource("chunk.rows=20");
      converters.accept(replication);
      replication.start();
      replication.awaitEqual();

      insert(source, values, ROWS);
      source.execute(
          "update keyed set id = -id where id % 3 = 1; update keyless set id = -id where id % 3 ="
              + " 1; delete from keyless where id % 3 = 2");
      KEY_TYPES.forEach(type -> moveKeys(source, values, type));
      replication.awaitEqual();

      String declared =
          "select attname || ' ' || format_type(atttypid, atttypmod) from pg_attribute where"
              + " attrelid = 'keyed'::regclass and attname ~ '^[ac][0-9]'";
      assertThat(replication.target().texts(declared))
          .containsExactlyInAnyOrderElementsOf(
              source.texts(declared).stream()
                  .map(column -> column.replaceAll(" (reg\\w+|aclitem)(\\[])?$", " text"))
                  .toList());
    }
  }

  private static void insert(Session source, Values values, int firstId) {
    for (int id = firstId; id < firstId + ROWS; id++) {
      source.execute(
          "insert into keyed values ("
              + id
              + ", "
              + Sql.list(values.types(), type -> values.scalar(type) + ", " + values.array(type))
              + ")");
    }
    source.execute("insert into keyless select * from keyed where id >= " + firstId);
    KEY_TYPES.forEach(
        type ->
            source.execute(
                "insert into "
                    + byKey(type)
                    + " select * from (values "
                    + Sql.list(60, n -> "(" + values.scalar(type) + ", " + (firstId + n) + ")")
                    + ") v where column1 is not null on conflict do nothing"));
  }

  /** An update, a key change and a delete of one row must meet under one key, whatever its text. */
  private static void moveKeys(Session source, Values values, String type) {
    StringBuilder sql = new StringBuilder("update " + byKey(type) + " set n = n + 1;");
    for (int n = 1; n < 60; n += 2) {
      String key = values.scalar(type);
      sql.append(
          "update %1$s set k = %2$s where n = %3$d and %2$s is not null and not exists (select from %1$s where k = %2$s);"
              .formatted(byKey(type), key, n));
    }
    source.execute(sql + "delete from " + byKey(type) + " where n % 5 = 0");
  }

  private static String byKey(String type) {
    return "by_" + type.replaceAll("\\W", "");
  }
}

package io.pgsluice.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Workload;
import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Every way to read into every way to write, through a worker that is killed in the first reads and
 * again later.
 */
@Isolated
class ModePairsIT {
  private static final int ROWS = 2000;
  private static final List<String> POLLED =
      List.of(
          "incremental_merge",
          "incremental_append",
          "full_refresh_overwrite",
          "full_refresh_merge",
          "full_refresh_append");
  private static final List<String> ALL =
      Stream.concat(POLLED.stream(), Stream.of("cdc_merge", "cdc_append")).toList();

  @Test
  void everyPairEndsWithTheSourcesRows() {
    try (Replication mixed = configure(TestStack.replication(tables(ALL)), ALL);
        Replication slotless = configure(TestStack.packed(tables(POLLED)), POLLED);
        Replication foreign = TestStack.replication("select")) {
      Map<Replication, List<String>> pipelines = Map.of(mixed, ALL, slotless, POLLED);
      foreign.setSink(
          "target.schema=public\ntable.*_append.write.mode=append\ncommit.max.bytes=64KiB");
      pipelines
          .keySet()
          .forEach(replication -> replication.source().execute("select pg_advisory_lock(0)"));
      pipelines.keySet().forEach(Replication::start);
      pipelines.forEach(
          (replication, tables) ->
              TestStack.awaitRows(
                  replication,
                  "select count(*) from pgsluice._sluice_tables where state = 'reading' and"
                      + " rows_read > 0",
                  "(" + tables.size() + ")"));
      TestStack.restartWorker();
      pipelines
          .keySet()
          .forEach(replication -> replication.source().execute("select pg_advisory_unlock(0)"));
      pipelines.forEach(
          (replication, tables) -> tables.forEach(table -> awaitTable(replication, table)));

      foreign.startSink();
      try (Workload first = writes(mixed, ALL);
          Workload second = writes(slotless, POLLED)) {
        writeForeign(foreign, 0);
        mixed.eventually(
            () ->
                assertThat(mixed.target().test("select true from cdc_append where version > 0"))
                    .isTrue());
        TestStack.awaitSync(slotless, "incremental_append");
        foreign.eventually(
            () ->
                assertThat(
                        foreign
                            .target()
                            .test("select true from " + foreignTable(foreign, "append")))
                    .isTrue());
        writeForeign(foreign, 1);
        TestStack.restartWorker();
        assertThat(List.of(first.transactions(), second.transactions()))
            .allMatch(count -> count > 0);
      }

      pipelines.forEach(
          (replication, tables) -> tables.forEach(table -> awaitTable(replication, table)));
      TestStack.awaitSame(
          mixed,
          "select id, v from cdc_append, generate_series(0, version) v",
          "select id, version from cdc_append where not _sluice_deleted and id in (select id from"
              + " cdc_append except select id from cdc_append where _sluice_deleted)");
      TestStack.awaitSame(
          foreign,
          "select g, 1 from generate_series(1, " + ROWS + ") g",
          "select id, round from " + foreignTable(foreign, "merge"));
      TestStack.awaitSame(
          foreign,
          "select g, n from generate_series(1, " + ROWS + ") g, generate_series(0, 1) n",
          "select id, round from " + foreignTable(foreign, "append"));
      assertThat(
              slotless
                  .source()
                  .texts(
                      "select slot_name from pg_replication_slots where database ="
                          + " current_database() union select pubname from pg_publication"))
          .isEmpty();
    }
  }

  /**
   * As a filter, the gate lets every row pass, but holds a read at one of them while the test has a
   * lock.
   */
  private static String tables(List<String> names) {
    return """
    create function gate(id int) returns boolean immutable language plpgsql as
      'begin if id = 1500 then perform pg_advisory_xact_lock_shared(0); end if; return true; end';
    """
        + names.stream()
            .map(
                name ->
                    """
                    create table %1$s (id serial primary key, version int default 0, changed_at timestamptz default now());
                    create index on %1$s (changed_at);
                    insert into %1$s select from generate_series(1, %2$d);
                    """
                        .formatted(name, ROWS))
            .collect(joining());
  }

  private static Replication configure(Replication replication, List<String> tables) {
    replication.setSource(
        """
        sync=incremental
        cursor=changed_at
        schedule.every=3s
        chunk.rows=100
        max.connections=7
        table.*.filter=gate(id)
        """);
    for (String table : tables) {
      int split = table.lastIndexOf('_');
      replication.setSource("table." + table + ".sync=" + table.substring(0, split));
      replication.setSink("table." + table + ".write.mode=" + table.substring(split + 1));
    }
    return replication;
  }

  private static Workload writes(Replication replication, List<String> tables) {
    Random random = new Random(5);
    return new Workload(
        replication.newSourceSession(),
        () ->
            tables.stream()
                .map(
                    table ->
                        "insert into %1$s default values; update %1$s set version = version + 1, changed_at = now() where id = %2$d;"
                                .formatted(table, 1 + random.nextInt(ROWS))
                            + (table.startsWith("incremental")
                                ? ""
                                : "delete from "
                                    + table
                                    + " where id = "
                                    + random.nextInt(ROWS)
                                    + ";"))
                .collect(joining("", "select pg_sleep(0.02);", "")));
  }

  private static void awaitTable(Replication replication, String table) {
    String columns = "select id, version, changed_at from ";
    String rows =
        table.endsWith("append")
            ? "(select distinct on (id) * from " + table + " order by id, _sluice_seq desc) latest"
            : table;
    TestStack.awaitSame(
        replication,
        columns + table,
        columns + rows + (table.endsWith("overwrite") ? "" : " where not _sluice_deleted"));
    if (table.endsWith("append")) {
      assertThat(
              replication
                  .target()
                  .texts(
                      "select id::text from "
                          + table
                          + " group by id, version having count(*) > 1 union all select _sluice_id"
                          + " from "
                          + table
                          + " group by 1 having count(*) > 1"))
          .as("repeats in %s", table)
          .isEmpty();
    }
  }

  private static void writeForeign(Replication replication, int round) {
    String lines =
        IntStream.rangeClosed(1, ROWS)
            .mapToObj(id -> "{\"id\":%d}|{\"round\":%d}\n".formatted(id, round))
            .collect(joining());
    Stream.of("merge", "append")
        .forEach(mode -> Topic.writeLines(replication.name() + ".to_" + mode, lines));
  }

  private static String foreignTable(Replication replication, String mode) {
    return Sql.name(replication.name() + ".to_" + mode);
  }
}

package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.trial.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;

/** What it costs to follow a table change, and to watch many tables for one. */
final class TableChanges {
  static final String NAME = "table-changes";
  static final int TABLES = 2000;
  static final String COLUMNS =
      "id bigint primary key, owner int, state text, total numeric(12,2), note text, made"
          + " timestamptz, changed timestamptz, due date, flag boolean, extra jsonb";
  private static final int WATCHED_SECONDS = 60;
  static final Scenario WATCHED = tables(TABLES);

  private TableChanges() {}

  static Scenario tables(int count) {
    return new Scenario(
        NAME,
        true,
        true,
        "do $$begin for n in 1..%d loop execute format('create table t%%s (%s)', n); commit; end loop; end$$"
            .formatted(count, COLUMNS),
        "",
        0,
        "",
        "",
        0);
  }

  static void race(Track track, Contender contender) {
    Scenario sales = new Scenarios(1_000_000).sales();
    track.on(
        contender,
        sales,
        replication -> {
          track.time(
              "", contender, replication, sales.rows(), () -> contender.start(replication, sales));
          Instant started = Instant.now();
          long stored = track.storedBytes(replication);
          replication
              .source()
              .execute(
                  "alter table items add tier text default 'basic'; update items set tier = 'gold'"
                      + " where id = 1");
          replication.eventually(
              () ->
                  Verdict.require(
                      replication.target().test("select tier = 'gold' from items where id = 1"),
                      "The column has not arrived"));
          long millis = Duration.between(started, Instant.now()).toMillis();
          replication.awaitEqual();
          System.out.printf(
              "%-29s %s: %d ms and %,d bytes in Kafka, for %,d rows%n",
              "new column",
              contender.name(),
              millis,
              track.storedBytes(replication) - stored,
              sales.rows());
        });
    track.on(
        contender,
        WATCHED,
        replication -> {
          contender.start(replication, WATCHED);
          replication.eventually(
              () ->
                  Verdict.require(
                      replication
                          .target()
                          .test(
                              "select count(*) = ? from pgsluice._sluice_tables where state ="
                                  + " 'streaming'",
                              TABLES),
                      "Not all tables are streaming"));
          System.out.printf(
              "%-29s %s: %s%n", "watching", contender.name(), watch(track, replication));
        });
  }

  /** A server on which nothing commits is not looked at, so one table takes a row each second. */
  private static String watch(Track track, Replication replication) {
    replication.source().execute("vacuum analyze");
    replication.source().execute(trickle(0));
    Supplier<Cpu> meter = track.meter(replication);
    replication.source().execute(trickle(WATCHED_SECONDS));
    Cpu cpu = meter.get();
    return String.format(
        "%,d tables, %% of a core: source %.1f, worker %.1f",
        TABLES, cpu.source() * 100 / WATCHED_SECONDS, cpu.worker() * 100 / WATCHED_SECONDS);
  }

  private static String trickle(int firstId) {
    return "do $$begin for n in 1.."
        + WATCHED_SECONDS
        + " loop insert into t1 values ("
        + firstId
        + " + n); commit; perform pg_sleep(1); end loop; end$$";
  }
}

package io.pgsluice.harness.benchmark;

import static org.awaitility.Awaitility.await;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.Dumps;
import io.pgsluice.harness.stack.Replication;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** How long a large schema takes to be mirrored, and what the triggers add to DDL in it. */
final class Schemas {
  static final String NAME = "schema";
  private static final int CREATED = 200;

  private Schemas() {}

  static void race(Track track, Contender mirror) {
    track.on(
        mirror,
        TableChanges.WATCHED,
        replication -> {
          Instant started = Instant.now();
          Command.run(
              Checkout.root(),
              List.of(
                  "sh",
                  "-c",
                  "\"$0\"/pg_dump -s \"$1\" | \"$0\"/psql -Xq -vON_ERROR_STOP=1 \"$2\"",
                  track.binaries().toString(),
                  replication.sourceServer().dsn(replication.name()),
                  replication.targetServer().dsn(replication.name())));
          print(String.format("pg_dump | psql: %.1f s", Timing.secondsSince(started)));
        });
    track.on(
        mirror,
        TableChanges.WATCHED,
        replication -> {
          double without = createTables(replication, "before");
          replication.source().execute("drop schema before cascade");
          Instant started = Instant.now();
          mirror.start(replication, TableChanges.WATCHED);
          await()
              .atMost(Duration.ofMinutes(10))
              .pollInterval(Duration.ofMillis(250))
              .failFast(replication::checkRunning)
              .until(
                  () ->
                      replication
                          .target()
                          .test(
                              "select count(*) = ? from pg_constraint where contype = 'p' and"
                                  + " connamespace = 'public'::regnamespace",
                              TableChanges.TABLES));
          print(
              String.format(
                  "%s: %.1f s for %,d tables",
                  mirror.name(), Timing.secondsSince(started), TableChanges.TABLES));
          new Dumps(track.binaries(), replication).awaitSame(replication.name());
          mirror.hold(replication);
          print(
              String.format(
                  "CREATE TABLE: %.1f ms without the triggers, and %.1f ms with them",
                  without, createTables(replication, "after")));
        });
  }

  /** Returns the median time, in milliseconds. */
  private static double createTables(Replication replication, String schema) {
    replication.source().execute("create schema " + schema);
    return IntStream.range(0, CREATED)
        .mapToDouble(
            n -> {
              Instant started = Instant.now();
              replication
                  .source()
                  .execute("create table " + schema + ".t" + n + " (" + TableChanges.COLUMNS + ")");
              return Timing.secondsSince(started) * 1000;
            })
        .sorted()
        .skip(CREATED / 2)
        .findFirst()
        .orElseThrow();
  }

  private static void print(String figures) {
    System.out.printf("%-29s %s%n", NAME, figures);
  }
}

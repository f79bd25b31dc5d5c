package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Workload;
import io.pgsluice.harness.trial.Verdict;
import io.pgsluice.postgres.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times the command line, each command as a process of its own. */
final class Commands {
  static final String NAME = "cli";
  private static final int QUIET_RUNS = 20;
  private static final int TABLES = 500;
  private static final String WAREHOUSE = "source: {ref: db}\ndestination: {ref: db}";

  private final Track track;
  private final Contender contender;

  private Commands(Track track, Contender contender) {
    this.track = track;
    this.contender = contender;
  }

  static void race(Track track, Contender contender) {
    Commands commands = new Commands(track, contender);
    commands.verify();
    commands.status();
    commands.cutover("");
    commands.cutover(" --reverse");
  }

  private void verify() {
    Scenario sales = new Scenarios(1_000_000).sales();
    track.on(
        contender,
        sales,
        replication -> {
          Cli cli = new Cli(replication);
          cli.declare(WAREHOUSE);
          print(
              "first read of a million rows: %.1f s",
              track
                  .time(
                      "",
                      contender,
                      replication,
                      sales.rows(),
                      () -> contender.start(replication, sales))
                  .seconds());
          print("verify at rest: %s", timed(5, () -> cli.spawn(0, "verify")));
          Random random = new Random(1);
          try (Workload writes =
              new Workload(
                  replication.newSourceSession(),
                  () ->
                      "update items set version = version + 1 where id in ("
                          + Sql.list(10, i -> String.valueOf(1000 + random.nextInt(990_000)))
                          + ", 500); select pg_sleep(0.01)")) {
            Instant started = Instant.now();
            String times = timed(QUIET_RUNS, () -> cli.spawn(0, "verify"));
            print(
                "verify under %.0f updates/s, with no alarm in %d runs: %s",
                11 * writes.transactions() / Timing.secondsSince(started), QUIET_RUNS, times);
            replication
                .target()
                .execute(
                    "update items set version = -1 where id = 7; update items set id = 0 where id ="
                        + " 999999");
            print(
                "verify that finds three rows: %s",
                timed(
                    1,
                    () -> {
                      String found = cli.spawn(1, "verify").out();
                      Verdict.require(
                          Stream.of(
                                  "3 differences",
                                  "changed: id = 7",
                                  "extra: id = 0",
                                  "missing: id = 999999")
                              .allMatch(found::contains),
                          found);
                    }));
            print("verify --repair: %s", timed(1, () -> cli.spawn(0, "verify --repair")));
          }
          replication.awaitEqual();
        });
  }

  private void status() {
    Scenario many = TableChanges.tables(TABLES);
    track.on(
        contender,
        many,
        replication -> {
          Cli cli = new Cli(replication);
          cli.declare(WAREHOUSE);
          print("apply on %d tables: %s", TABLES, timed(1, () -> cli.spawn(0, "apply")));
          cli.spawn(0, "verify --wait");
          for (String command : List.of("--help", "render", "status", "plan", "verify")) {
            print("%s on %d tables: %s", command, TABLES, timed(5, () -> cli.spawn(0, command)));
          }
        });
  }

  private void cutover(String options) {
    try (Replication bank = track.reversible()) {
      pgbench(bank, "-iq", "-s10").onExit().join();
      Cli cli = new Cli(bank);
      cli.declare(
          "source: {ref: db, config: {roles.passwords: true}}\n"
              + "destination: {ref: db, layout: mirror}");
      cli.spawn(0, "apply");
      Process load = pgbench(bank, "-n", "-c4", "-T3600");
      try {
        cli.spawn(0, "verify --wait");
        bank.patience(Duration.ofMinutes(2))
            .eventually(() -> cli.spawn(0, "cutover --dry-run --no-verify"));
        Instant started = Instant.now();
        String count = "select count(*) from pgbench_history";
        long before = Long.parseLong(bank.source().text(count));
        double stopped =
            cli.spawn(0, "cutover -o json" + options, "--stop-with", "kill " + load.pid())
                .json()
                .path("stoppedSeconds")
                .asDouble();
        bank.setSink("target.layout=mirror");
        bank.awaitEqual();
        print(
            "cutover%s under %,d pgbench transactions in %.0f s: writes stopped for %.1f s",
            options,
            Long.parseLong(bank.source().text(count)) - before,
            Timing.secondsSince(started),
            stopped);
        if (!options.isEmpty()) {
          Verdict.require(
              cli.exactly("delete", bank.name() + "-back", "--yes").code() == 0,
              "The way back was not deleted");
        }
      } finally {
        load.destroy();
      }
    }
  }

  private Process pgbench(Replication bank, String... options) {
    try {
      return new ProcessBuilder(
              Stream.of(
                      Stream.of(track.binaries().resolve("pgbench").toString()),
                      Stream.of(options),
                      Stream.of(bank.sourceServer().dsn(bank.name())))
                  .flatMap(part -> part)
                  .toList())
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String timed(int runs, Runnable command) {
    double[] seconds =
        IntStream.range(0, runs)
            .mapToDouble(
                run -> {
                  Instant started = Instant.now();
                  command.run();
                  return Timing.secondsSince(started);
                })
            .sorted()
            .toArray();
    return String.format("%.2f s", seconds[runs / 2])
        + (runs == 1 ? "" : String.format(", at most %.2f s", seconds[runs - 1]));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  private static void print(String format, Object... values) {
    System.out.printf("%-29s %s%n", NAME, String.format(format, values));
  }
}

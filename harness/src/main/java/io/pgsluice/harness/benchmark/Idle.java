package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Replication;
import java.time.Duration;
import java.util.StringJoiner;
import java.util.function.Supplier;

/** What a pipeline of many tables costs while nothing changes. */
final class Idle {
  static final Scenario SCENARIO = new Scenarios(1).manyTables("idle");

  /** The JVMs go on compiling for minutes. */
  private static final Duration SETTLING = Duration.ofMinutes(5);

  private static final Duration MEASURED = Duration.ofSeconds(40);

  private Idle() {}

  static String measure(Track track, Contender contender) {
    StringJoiner result = new StringJoiner("; with the connectors deleted, ", "% of a core: ", "");
    track.on(
        contender,
        SCENARIO,
        replication -> {
          track.time(
              "",
              contender,
              replication,
              SCENARIO.rows(),
              () -> contender.start(replication, SCENARIO));
          pass(replication, SETTLING);
          result.add(load(track, replication));
          replication.checkRunning();
          replication.connect().connectors().forEach(replication.connect()::delete);
          pass(replication, MEASURED.dividedBy(2));
          result.add(load(track, replication));
        });
    return result.toString();
  }

  private static String load(Track track, Replication replication) {
    Supplier<Cpu> meter = track.meter(replication);
    CpuMeter compilers = track.workerCompilers();
    pass(replication, MEASURED);
    Cpu cpu = meter.get();
    double percent = 100.0 / MEASURED.toSeconds();
    return String.format(
        "source %.1f, worker %.1f (%.1f of it compiling), broker %.1f, target %.1f",
        cpu.source() * percent,
        cpu.worker() * percent,
        compilers.seconds() * percent,
        cpu.broker() * percent,
        cpu.target() * percent);
  }

  /** Asks nothing of the worker meanwhile. */
  private static void pass(Replication replication, Duration time) {
    replication.source().text("select pg_sleep(?)::text", time.toSeconds());
  }
}

package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.trial.Options;
import io.pgsluice.harness.trial.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What {@code bin/pgsluice benchmark} runs. */
public final class Benchmark {
  private static final List<String> CONTENDERS =
      List.of("native", "debezium", "row", "packed", "mirror");
  private static final long WARM_UP_ROWS = 200_000;

  private final Scenarios scenarios;
  private final List<String> only;
  private final List<Timing> timings = new ArrayList<>();

  private Benchmark(Scenarios scenarios, List<String> only) {
    this.scenarios = scenarios;
    this.only = only;
  }

  public static void main(String[] arguments) {
    List<String> usual =
        Stream.concat(new Scenarios(1).all().stream(), Stream.of(Latency.SCENARIO))
            .map(Scenario::name)
            .toList();
    List<String> names =
        Stream.concat(
                usual.stream(),
                Stream.of(
                    Modes.NAME,
                    Sinks.NAME,
                    TableChanges.NAME,
                    Schemas.NAME,
                    Commands.NAME,
                    Masks.NAME,
                    Idle.SCENARIO.name()))
            .toList();
    Options options =
        new Options(
            arguments,
            "benchmark [--rows N] [--with "
                + String.join(",", CONTENDERS)
                + "] [--only "
                + String.join(",", names)
                + "]");
    Scenarios sized = new Scenarios(Math.max(1000, options.number("--rows", 500_000)));
    List<String> with = options.choices("--with", CONTENDERS, List.of("native", "row", "packed"));
    List<String> only = options.choices("--only", names, usual);
    options.refuseOthers();
    Benchmark benchmark = new Benchmark(sized, only);
    Verdict.exitWith(() -> benchmark.run(with));
  }

  private boolean run(List<String> contenders) {
    System.out.println(Timing.HEADER);
    contenders.stream().map(Benchmark::contender).forEach(this::race);
    printRatios("row", "debezium");
    printRatios("row", "native");
    printRatios("packed", "native");
    printRatios("mirror", "row");
    return true;
  }

  private static Contender contender(String name) {
    return switch (name) {
      case "native" -> new Subscription();
      case "debezium" -> new Debezium();
      case "row" -> new Sluice(name, "warehouse", Map.of());
      default -> new Sluice(name, name, Map.of());
    };
  }

  private void race(Contender contender) {
    try (Track track = new Track(contender.cluster())) {
      time(track, contender, new Scenarios(WARM_UP_ROWS).sales(), warmUp -> {});
      scenarios.all().stream()
          .filter(scenario -> only.contains(scenario.name()))
          .forEach(scenario -> time(track, contender, scenario, this::record));
      if (only.contains(Modes.NAME) && contender instanceof Sluice sluice) {
        Modes.race(track, sluice, scenarios.sales(), this::record);
      }
      if (only.contains(TableChanges.NAME) && contender instanceof Sluice) {
        TableChanges.race(track, contender);
      }
      if (only.contains(Schemas.NAME) && contender.name().equals("mirror")) {
        Schemas.race(track, contender);
      }
      if (only.contains(Commands.NAME) && contender.name().equals("row")) {
        Commands.race(track, contender);
      }
      if (only.contains(Masks.NAME) && contender instanceof Sluice) {
        Masks.race(track, contender, scenarios.sales());
      }
      if (only.contains(Sinks.NAME) && contender instanceof Debezium debezium) {
        Sinks sinks = new Sinks(track, debezium);
        sinks.race(new Scenarios(WARM_UP_ROWS).sales(), warmUp -> {});
        sinks.race(scenarios.sales(), this::record);
      }
      // A subscription's commits bear the source's times.
      if (only.contains(Latency.SCENARIO.name()) && !(contender instanceof Subscription)) {
        printLatency(track, contender);
        if (contender instanceof Sluice sluice) {
          printLatency(track, sluice.withoutInterval());
        }
      }
      if (only.contains(Idle.SCENARIO.name())) {
        System.out.printf(
            "%-29s %s: %s%n", "idle", contender.name(), Idle.measure(track, contender));
      }
    }
  }

  private void record(Timing timing) {
    timings.add(timing);
    System.out.println(timing.line());
  }

  private static void time(
      Track track, Contender contender, Scenario scenario, Consumer<Timing> out) {
    track.on(
        contender,
        scenario,
        replication -> {
          out.accept(
              track.time(
                  scenario.name() + " snapshot",
                  contender,
                  replication,
                  scenario.rows(),
                  () -> contender.start(replication, scenario)));
          replication.target().execute(scenario.onTarget());
          contender.hold(replication);
          replication.eventually(
              () ->
                  Verdict.require(
                      !replication
                          .source()
                          .test("select true from pg_replication_slots where active"),
                      "The slot is still in use"));
          Track.write(replication, scenario.backlog());
          out.accept(
              track.time(
                  scenario.name() + " changes",
                  contender,
                  replication,
                  scenario.changes(),
                  () -> contender.release(replication)));
        });
  }

  private static void printLatency(Track track, Contender contender) {
    track.on(
        contender,
        Latency.SCENARIO,
        replication -> {
          track.time(
              "", contender, replication, 1, () -> contender.start(replication, Latency.SCENARIO));
          System.out.printf(
              "%-29s %s: %s%n", "latency", contender.name(), Latency.measure(replication));
        });
  }

  private void printRatios(String ours, String theirs) {
    List<String> lines = new ArrayList<>();
    for (Timing timing : timings) {
      timings.stream()
          .filter(
              other ->
                  timing.contender().equals(ours)
                      && other.contender().equals(theirs)
                      && other.work().equals(timing.work()))
          .forEach(
              other ->
                  lines.add(
                      String.format(
                          "%-29s %5.2fx", timing.work(), other.seconds() / timing.seconds())));
    }
    if (!lines.isEmpty()) {
      System.out.printf(
          "%nThe speed of %s, against %s%n%s%n", ours, theirs, String.join("\n", lines));
    }
  }
}

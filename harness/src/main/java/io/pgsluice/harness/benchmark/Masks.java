package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.trial.Verdict;
import java.time.Instant;

/**
 * What three masks cost. Pipelines with and without them take turns, and each is verified
 * afterwards.
 */
final class Masks {
  static final String NAME = "masks";
  private static final int TURNS = 3;
  private static final String MASKS =
"""
mask.key=the benchmark's own key
mask.items.memo=email
mask.items.token=hash
mask.items.buyer=hash
""";

  private Masks() {}

  static void race(Track track, Contender contender, Scenario sales) {
    double[][] seconds = new double[2][2];
    // The first turn warms the masks up.
    for (int turn = 0; turn <= 2 * TURNS; turn++) {
      boolean masked = turn % 2 == 0;
      double[] sums = turn == 0 ? new double[2] : seconds[masked ? 1 : 0];
      track.on(
          contender,
          sales,
          replication -> {
            replication.useExample(contender.name().equals("row") ? "warehouse" : contender.name());
            replication.setSource(masked ? MASKS : "");
            sums[0] +=
                time(
                    replication,
                    replication::start,
                    "select state = 'streaming' from pgsluice._sluice_tables where source_table ="
                        + " 'items'");
            contender.hold(replication);
            replication.eventually(
                () ->
                    Verdict.require(
                        !replication
                            .source()
                            .test("select true from pg_replication_slots where active"),
                        "The slot is still in use"));
            Track.write(
                replication,
                sales.backlog() + "; insert into items (id, buyer, state) values (-1, 0, 'last')");
            sums[1] +=
                time(
                    replication,
                    () -> contender.release(replication),
                    "select true from items where id = -1");
            Cli.Result verified = new Cli(replication).exactly("verify", replication.name());
            Verdict.require(verified.code() == 0, verified.all());
          });
    }
    System.out.printf(
        "%-29s %s: first read %.1f s, and %.1f s masked; changes %.1f s, and %.1f s masked%n",
        NAME,
        contender.name(),
        seconds[0][0] / TURNS,
        seconds[1][0] / TURNS,
        seconds[0][1] / TURNS,
        seconds[1][1] / TURNS);
  }

  private static double time(Replication replication, Runnable begin, String doneSql) {
    Instant started = Instant.now();
    begin.run();
    replication.eventually(
        () -> Verdict.require(replication.target().test(doneSql), "The target is not there yet"));
    return Timing.secondsSince(started);
  }
}

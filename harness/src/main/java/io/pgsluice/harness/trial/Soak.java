package io.pgsluice.harness.trial;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.harness.stack.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What {@code bin/pgsluice soak} runs: steady epochs, under which the sink's own tables and the
 * catalog must stop growing.
 */
public final class Soak {
  private static final int SAMPLES = 10;

  /**
   * The stage swings with the load. A leak would double its peak over the second half of the run.
   */
  private static final double STAGE_TOLERANCE = 1.25;

  /** Pages that Postgres fills with statistics between two of its vacuums. */
  private static final long SLACK_KIB = 64;

  private static final String SIZES =
      """
      select case nspname when 'pg_catalog' then 'catalog' else substr(relname, 9) end, sum(pg_total_relation_size(c.oid))::int8 / 1024
      from pg_class c join pg_namespace n on n.oid = relnamespace
      where nspname in ('pgsluice', 'pg_catalog') and relkind = 'r' group by 1\
      """;

  private Soak() {}

  public static void main(String[] arguments) {
    Options options = new Options(arguments, "soak [--minutes N]");
    Duration length = Duration.ofMinutes(options.number("--minutes", 30));
    options.refuseOthers();
    Verdict.exitWith(() -> run(length));
  }

  private static boolean run(Duration length) {
    Replication replication = new Replication(Stack.start(), "soak");
    Bank bank = new Bank(50_000, 1);
    replication.source().execute(bank.schemaAndRows());
    replication.sourceConfig().put("topic.creation.default.partitions", "6");
    replication.sinkConfig().put("tasks.max", "3");
    replication.start();
    replication.awaitEqual();
    List<Map<String, Long>> samples = new ArrayList<>();
    try (Workload writes =
        new Workload(replication.newSourceSession(), () -> bank.transaction(0.002))) {
      for (int sample = 1; sample <= SAMPLES; sample++) {
        replication.keepsRunningFor(length.dividedBy(SAMPLES));
        Map<String, Long> sizes = new TreeMap<>();
        replication
            .target()
            .query(SIZES, row -> Map.entry(row.getString(1), row.getLong(2)))
            .forEach(size -> sizes.put(size.getKey(), size.getValue()));
        samples.add(sizes);
        System.out.printf(
            "%5.1f min, %,d transactions, %s epochs, KiB: %s%n",
            length.toSeconds() * sample / 60.0 / SAMPLES,
            writes.transactions(),
            replication.target().text("select generation from pgsluice._sluice_fence"),
            sizes);
      }
    }
    replication.awaitEqual();
    Map<String, Long> firstHalf = peaks(samples.subList(0, SAMPLES / 2));
    Map<String, Long> growing = peaks(samples);
    growing
        .entrySet()
        .removeIf(
            peak ->
                peak.getValue()
                    <= firstHalf.getOrDefault(peak.getKey(), 0L)
                            * (peak.getKey().equals("stage") ? STAGE_TOLERANCE : 1)
                        + SLACK_KIB);
    System.out.println(
        "Every row is equal. Still growing: " + (growing.isEmpty() ? "nothing" : growing.keySet()));
    return growing.isEmpty();
  }

  private static Map<String, Long> peaks(List<Map<String, Long>> samples) {
    Map<String, Long> peaks = new TreeMap<>();
    samples.forEach(sizes -> sizes.forEach((name, size) -> peaks.merge(name, size, Math::max)));
    return peaks;
  }
}

package io.pgsluice.harness.benchmark;

import java.time.Duration;
import java.time.Instant;

/**
 * One contender's time for one piece of work.
 *
 * @param heapMib the most that the worker's heap held after a collection
 */
record Timing(
    String work,
    String contender,
    long rows,
    double seconds,
    Cpu cpu,
    int heapMib,
    long kafkaBytes) {
  static final String HEADER =
      String.format(
          "%-29s %-9s %9s %8s %9s   %s %9s %12s",
          "",
          "",
          "rows",
          "seconds",
          "rows/s",
          "CPU s: source worker broker target",
          "heap MiB",
          "Kafka B/row");

  String line() {
    return String.format(
        "%-29s %-9s %,9d %8.2f %,9.0f   %13.1f %6.1f %6.1f %6.1f %9d %,12d",
        work,
        contender,
        rows,
        seconds,
        rows / seconds,
        cpu.source(),
        cpu.worker(),
        cpu.broker(),
        cpu.target(),
        heapMib,
        kafkaBytes / rows);
  }

  static double secondsSince(Instant start) {
    return Duration.between(start, Instant.now()).toNanos() / 1e9;
  }
}

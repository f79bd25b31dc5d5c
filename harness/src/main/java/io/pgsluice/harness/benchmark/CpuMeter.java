package io.pgsluice.harness.benchmark;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Adds up the CPU time of a process and its children. A child that ends counts as it was last seen.
 */
final class CpuMeter {
  private final ProcessHandle root;
  private final Map<Long, Duration> spent = new HashMap<>();
  private final Duration before;

  CpuMeter(ProcessHandle root) {
    this.root = root;
    this.before = total();
  }

  /** Since it was made. */
  double seconds() {
    return total().minus(before).toMillis() / 1000.0;
  }

  private Duration total() {
    Stream.concat(Stream.of(root), root.children())
        .forEach(
            process ->
                process.info().totalCpuDuration().ifPresent(cpu -> spent.put(process.pid(), cpu)));
    return spent.values().stream().reduce(Duration.ZERO, Duration::plus);
  }
}

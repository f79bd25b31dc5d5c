package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Disk;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;

/** Adds up the CPU time of a process and its children, living or ended, as Linux tells it. */
final class CpuMeter {
  private static final double TICKS_A_SECOND = 100;

  private final ProcessHandle root;
  private final Set<Long> leftOut;
  private final long before;

  CpuMeter(ProcessHandle root, Set<Long> leftOut) {
    this.root = root;
    this.leftOut = leftOut;
    this.before = ticks();
  }

  /** Since it was made. */
  double seconds() {
    return (ticks() - before) / TICKS_A_SECOND;
  }

  private long ticks() {
    return Stream.concat(Stream.of(root), root.children())
        .filter(process -> !leftOut.contains(process.pid()))
        .mapToLong(CpuMeter::ticks)
        .sum();
  }

  private static long ticks(ProcessHandle process) {
    try {
      String stat = Disk.read(Path.of("/proc/" + process.pid() + "/stat"));
      // User and system time, its own and its ended children's.
      return Arrays.stream(stat.substring(stat.lastIndexOf(") ") + 2).split(" ", -1), 11, 15)
          .mapToLong(Long::parseLong)
          .sum();
    } catch (UncheckedIOException ended) {
      return 0;
    }
  }
}

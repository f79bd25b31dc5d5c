package io.pgsluice.harness.benchmark;

import static java.util.Objects.requireNonNull;

import io.pgsluice.harness.stack.Disk;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Adds up the CPU time of processes or threads, as Linux tells it. */
final class CpuMeter {
  private static final double TICKS_A_SECOND = 100;

  private final Supplier<Stream<Path>> stats;
  private final int fields;
  private final long before;

  private CpuMeter(Supplier<Stream<Path>> stats, int fields) {
    this.stats = stats;
    this.fields = fields;
    this.before = ticks();
  }

  /** With its children, living or ended. */
  static CpuMeter of(ProcessHandle root, Set<Long> leftOut) {
    return new CpuMeter(
        () ->
            Stream.concat(Stream.of(root), root.children())
                .filter(process -> !leftOut.contains(process.pid()))
                .map(process -> Path.of("/proc/" + process.pid() + "/stat")),
        4);
  }

  static CpuMeter ofCompilers(ProcessHandle jvm) {
    Path threads = Path.of("/proc/" + jvm.pid() + "/task");
    List<Path> compilers =
        Arrays.stream(requireNonNull(threads.toFile().list()))
            .map(id -> threads.resolve(id + "/stat"))
            .filter(stat -> read(stat).contains("CompilerThre"))
            .toList();
    return new CpuMeter(compilers::stream, 2);
  }

  /** Since it was made. */
  double seconds() {
    return (ticks() - before) / TICKS_A_SECOND;
  }

  /** User and system time, and then the same of the children that have ended. */
  private long ticks() {
    return stats
        .get()
        .map(CpuMeter::read)
        .filter(stat -> !stat.isEmpty())
        .flatMap(
            stat ->
                Arrays.stream(
                    stat.substring(stat.lastIndexOf(") ") + 2).split(" ", -1), 11, 11 + fields))
        .mapToLong(Long::parseLong)
        .sum();
  }

  private static String read(Path stat) {
    try {
      return Disk.read(stat);
    } catch (UncheckedIOException ended) {
      return "";
    }
  }
}

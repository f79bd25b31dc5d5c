package io.pgsluice.cli.verify;

import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table at both ends.
 *
 * @param ordered whether both ends sort its keys alike, so that a range has the same rows at each
 */
record Pair(SourceTable table, TableState.Live live, End source, End target, boolean ordered) {
  private static final int RANGE_ROWS = 100_000;
  private static final int ROWS_PER_BUCKET = 25;
  private static final int MOST_SIFTS = 4;
  private static final int MOST_BUCKETS = 1 << 18;

  /** Takes the rows that differ as they are read, and tells whether to go on. */
  interface Differing {
    boolean take(String id, Seen atSource, List<String> cells);
  }

  /**
   * Compares range by range, and within one bucket by bucket. Returns how many of the source's rows
   * it has seen.
   */
  long scan(Executor other, Runnable catchUp, Differing differing) {
    long expected = ordered ? RANGE_ROWS : Math.max(RANGE_ROWS, table.catalog().estimatedRows());
    int buckets =
        Integer.highestOneBit((int) Math.min(MOST_BUCKETS, 2 * expected / ROWS_PER_BUCKET));
    long rows = 0;
    Optional<List<String>> low = Optional.empty();
    do {
      Optional<List<String>> high =
          ordered
              ? source.rows().keyAt(range(source, low, Optional.empty()), RANGE_ROWS)
              : Optional.empty();
      String atSource = range(source, low, high);
      String atTarget = range(target, low, high);
      Supplier<Both<Map<Integer, End.Sum>>> summing =
          () ->
              Both.of(
                  other,
                  () -> source.sums(atSource, buckets),
                  () -> target.sums(atTarget, buckets));
      Both<Map<Integer, End.Sum>> sums = summing.get();
      rows += sums.source().values().stream().mapToLong(End.Sum::rows).sum();
      List<List<Integer>> groups = unequal(sums, bucket -> true);
      // Each group costs a scan, and a bucket that only lagged is soon equal.
      for (int sift = 0; sift < MOST_SIFTS && groups.size() > 2; sift++) {
        catchUp.run();
        groups =
            unequal(
                summing.get(),
                groups.stream().flatMap(List::stream).collect(Collectors.toSet())::contains);
      }
      for (List<Integer> some : groups) {
        Both<Map<String, Seen>> seen =
            Both.of(
                other,
                () -> source.in(atSource, buckets, some),
                () -> target.in(atTarget, buckets, some));
        for (String id :
            Stream.concat(seen.source().keySet().stream(), seen.target().keySet().stream())
                .distinct()
                .toList()) {
          Seen ours = seen.source().getOrDefault(id, Seen.NOTHING);
          Seen theirs = seen.target().getOrDefault(id, Seen.NOTHING);
          if (!ours.sameRows(theirs)
              && !differing.take(id, ours, (ours.rows() > 0 ? ours : theirs).cells())) {
            return rows;
          }
        }
      }
      low = high;
    } while (low.isPresent());
    return rows;
  }

  /** In groups whose rows fit in memory. */
  private static List<List<Integer>> unequal(
      Both<Map<Integer, End.Sum>> sums, Predicate<Integer> among) {
    List<List<Integer>> groups = new ArrayList<>();
    End.Sum none = new End.Sum(0, "");
    long room = 0;
    for (int bucket :
        Stream.concat(sums.source().keySet().stream(), sums.target().keySet().stream())
            .distinct()
            .toList()) {
      End.Sum ours = sums.source().getOrDefault(bucket, none);
      End.Sum theirs = sums.target().getOrDefault(bucket, none);
      if (!ours.equals(theirs) && among.test(bucket)) {
        if (room <= 0) {
          groups.add(new ArrayList<>());
          room = 2L * RANGE_ROWS;
        }
        groups.get(groups.size() - 1).add(bucket);
        room -= ours.rows() + theirs.rows();
      }
    }
    return groups;
  }

  private static String range(End end, Optional<List<String>> low, Optional<List<String>> high) {
    return low.map(key -> end.rows().keyIs(">", key)).orElse("true")
        + high.map(key -> " and " + end.rows().keyIs("<=", key)).orElse("");
  }
}

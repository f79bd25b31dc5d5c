package io.pgsluice.sink.epoch;

import io.pgsluice.config.Settings;
import io.pgsluice.control.Barrier;
import io.pgsluice.control.ReadStep;
import io.pgsluice.control.Span;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.StagedBarrier;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which barriers have their rows staged.
 *
 * <p><b>Loud:</b> a long wait is reported. Records that were deleted with the end of their
 * partition look like records that are late, so they are awaited until a later read of their table
 * has come.
 */
final class Readiness {
  private static final Logger LOG = LoggerFactory.getLogger(Readiness.class);
  private static final Duration REPEAT = Duration.ofSeconds(10);

  private final SinkConfig config;
  private final InstantSource clock;

  /** For each topic, the offset of the barrier that begins the read which replaces what is lost. */
  private final Map<String, Long> writtenOffBefore = new HashMap<>();

  private @Nullable Span awaited;
  private Instant checkAt = Instant.MAX;

  Readiness(SinkConfig config, InstantSource clock) {
    this.config = config;
    this.clock = clock;
  }

  /** Those at the start of the list that can be applied. */
  List<StagedBarrier> ready(
      Books books, List<StagedBarrier> staged, Map<Partition, Long> progress) {
    StagedBarrier first = staged.get(0);
    writtenOffBefore.values().removeIf(offset -> offset <= first.offset());
    missing(first, progress).findFirst().ifPresent(span -> waitFor(books, first, span, progress));
    return staged(staged, progress);
  }

  /** The same, for barriers that nothing waits for yet. */
  List<StagedBarrier> staged(List<StagedBarrier> barriers, Map<Partition, Long> progress) {
    return barriers.stream()
        .takeWhile(barrier -> missing(barrier, progress).findAny().isEmpty())
        .toList();
  }

  private Stream<Span> missing(StagedBarrier staged, Map<Partition, Long> progress) {
    return staged.barrier().spans().stream()
        .filter(span -> progress.getOrDefault(Partition.of(span), 0L) <= span.lastOffset())
        .filter(span -> config.subscribes(span.topic()))
        .filter(span -> staged.offset() >= writtenOffBefore.getOrDefault(span.topic(), 0L));
  }

  private void waitFor(Books books, StagedBarrier first, Span span, Map<Partition, Long> progress) {
    Duration patience = config.settings().get(Settings.NETWORK_TIMEOUT);
    if (!span.equals(awaited)) {
      awaited = span;
      checkAt = clock.instant().plus(patience);
    } else if (!clock.instant().isBefore(checkAt)) {
      checkAt = clock.instant().plus(Collections.min(List.of(patience, REPEAT)));
      String report =
          "All tables wait for offset "
              + span.lastOffset()
              + " of "
              + span.topic()
              + "-"
              + span.partition()
              + ", which is staged below "
              + progress.getOrDefault(Partition.of(span), 0L)
              + ". If that does not rise, check the sink's tasks. If the topic was made again or"
              + " has lost its records, "
              + span.table()
              + " needs a new read. "
              + Diverged.remedy(span.table());
      LOG.warn("{}", report);
      books.report(report);
      laterRead(books, first, span.topic(), progress)
          .ifPresent(offset -> writtenOffBefore.put(span.topic(), offset));
    }
  }

  /**
   * Where a read of all of the topic's table begins that is staged to its end, and is later in the
   * log too.
   */
  private Optional<Long> laterRead(
      Books books, StagedBarrier first, String topic, Map<Partition, Long> progress) {
    Map<String, Long> begun = new HashMap<>();
    for (List<StagedBarrier> page = books.barriers(first.offset() + 1);
        !page.isEmpty();
        page = books.barriers(page.get(page.size() - 1).offset() + 1)) {
      for (StagedBarrier staged : page) {
        Barrier barrier = staged.barrier();
        Optional<ReadStep> step =
            barrier.reads().stream().filter(read -> read.topic().equals(topic)).findAny();
        boolean later =
            !barrier.history().equals(first.barrier().history())
                || !barrier.from().before(first.barrier().to());
        step.filter(read -> later && read.previous() == null && read.sync().whole())
            .ifPresent(read -> begun.put(read.read(), staged.offset()));
        if (missing(staged, progress).anyMatch(span -> span.topic().equals(topic))) {
          begun.clear();
        }
        Optional<Long> start = step.filter(ReadStep::last).map(read -> begun.get(read.read()));
        if (start.isPresent()) {
          return start;
        }
      }
    }
    return Optional.empty();
  }
}

package io.pgsluice.sink.epoch;

import io.pgsluice.control.Barrier;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.StagedBarrier;
import io.pgsluice.wire.ControlRecords;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Applies one source's staged batches. All that it decides on is in the target, so any task may run
 * it at any time.
 */
public final class Epochs {
  /** What an attempt found. */
  public enum Outcome {
    APPLIED,
    ROWS_AWAITED,
    NOTHING_STAGED
  }

  private static final long TIDY_BYTES = 128 << 20;

  /** What an epoch's own bookkeeping counts for, so that small ones are tidied after too. */
  private static final long EPOCH_BYTES = 2 << 20;

  /** A run whose barrier has not come when another has got this far ahead in time is dead. */
  private static final Duration ORPHAN_AGE = Duration.ofHours(1);

  private final SinkConfig config;
  private final Partition control;
  private final Readiness readiness;
  private long turnover;

  public Epochs(SinkConfig config, String prefix, InstantSource clock) {
    this.config = config;
    this.control = new Partition(ControlRecords.topic(prefix), 0);
    this.readiness = new Readiness(config, clock);
  }

  public Outcome applyNext(Books books, TargetTables tables) {
    List<StagedBarrier> staged = books.barriers(0);
    if (staged.isEmpty()) {
      return Outcome.NOTHING_STAGED;
    }
    Map<Partition, Long> progress = books.progress();
    List<Barrier> ready = readiness.ready(books, staged, progress);
    if (ready.isEmpty()) {
      return Outcome.ROWS_AWAITED;
    }
    Epoch epoch =
        books.fenced(position -> apply(new Target(books, tables), position, ready, progress));
    turnover += EPOCH_BYTES + epoch.taken().stream().mapToLong(Barrier::bytes).sum();
    if (turnover >= TIDY_BYTES) {
      turnover = 0;
      epoch
          .lastApplied()
          .ifPresent(
              last ->
                  books.purgeOrphans(
                      last.batch().run(),
                      Instant.ofEpochMilli(last.asOfMillis()).minus(ORPHAN_AGE)));
      books.vacuum();
    }
    return Outcome.APPLIED;
  }

  private Epoch apply(
      Target target, Position position, List<Barrier> ready, Map<Partition, Long> progress) {
    Epoch epoch = Epoch.plan(position, ready, config.settings().get(SinkConfig.COMMIT_MAX_BYTES));
    new Tables(config, target).apply(epoch);
    target.books().purge(epoch.lastBatches());
    mark(target.books(), epoch, progress);
    target
        .books()
        .report(
            epoch.lastApplied().isEmpty() && epoch.taken().stream().anyMatch(position::hasLeft)
                ? "The source sends from an offset that a reset or a failover has replaced. If this"
                    + " lasts, reset its offsets."
                : "");
    return epoch;
  }

  /** Whatever was staged since {@code progress} was read lies above it. */
  private void mark(Books books, Epoch epoch, Map<Partition, Long> progress) {
    Map<Partition, Long> markers = new HashMap<>();
    Stream.concat(
            Stream.of(control),
            epoch.taken().stream().flatMap(barrier -> barrier.spans().stream()).map(Partition::of))
        .filter(progress::containsKey)
        .forEach(partition -> markers.put(partition, progress.get(partition)));
    books
        .lowestStaged(markers.keySet())
        .forEach((partition, lowest) -> markers.merge(partition, lowest, Math::min));
    books.mark(markers);
  }
}

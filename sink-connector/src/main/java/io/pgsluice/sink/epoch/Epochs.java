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
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Applies one source's staged batches. */
public final class Epochs implements EpochLoop {
  /** A run whose barrier has not come when another has got this far ahead in time is dead. */
  private static final Duration ORPHAN_AGE = Duration.ofHours(1);

  private final SinkConfig config;
  private final Partition control;
  private final Readiness readiness;
  private final Streams streams;
  private final Housekeeping housekeeping = new Housekeeping();

  public Epochs(SinkConfig config, String prefix, InstantSource clock) {
    this.config = config;
    this.control = new Partition(ControlRecords.topic(prefix), 0);
    this.readiness = new Readiness(config, clock);
    this.streams = new Streams(config, readiness);
  }

  @Override
  public Outcome applyNext(Books books, TargetTables tables) {
    List<StagedBarrier> staged = books.barriers(0);
    if (staged.isEmpty()) {
      boolean restless = tables.restless();
      if (restless || books.hasRequests()) {
        books.fenced(
            position -> {
              Epoch idle = Epoch.endingAt(position);
              new Tables(config, new Target(books, tables)).apply(idle);
              return idle;
            });
      }
      return restless ? Outcome.APPLIED : Outcome.NOTHING_STAGED;
    }
    Map<Partition, Long> progress = books.progress();
    List<StagedBarrier> ready = readiness.ready(books, staged, progress);
    if (ready.isEmpty()) {
      return Outcome.ROWS_AWAITED;
    }
    Target target = new Target(books, tables);
    if (config.commitsEachTable() && !streams.advance(target, ready, progress)) {
      return Outcome.APPLIED;
    }
    Epoch epoch =
        books.fenced(
            position ->
                apply(
                    target,
                    position,
                    ready.stream().map(StagedBarrier::barrier).toList(),
                    progress));
    if (housekeeping.dueAfter(epoch.taken().stream().mapToLong(Barrier::bytes).sum())) {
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
    Housekeeping.mark(
        target.books(),
        Stream.concat(
            Stream.of(control),
            epoch.taken().stream().flatMap(barrier -> barrier.spans().stream()).map(Partition::of)),
        progress);
    target
        .books()
        .report(
            epoch.lastApplied().isEmpty() && epoch.taken().stream().anyMatch(position::hasLeft)
                ? "The source sends from an offset that a reset or a failover has replaced. If this"
                    + " lasts, reset its offsets."
                : "");
    return epoch;
  }
}

package io.pgsluice.sink.epoch;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.control.Span;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ledger.Definitions;
import io.pgsluice.sink.ledger.Fence;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.TableStates;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.StagedData;
import io.pgsluice.wire.ControlRecords;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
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

  private final SinkConfig config;
  private final String prefix;
  private final Definitions definitions = new Definitions();
  private Position position = Position.NONE;
  private final Stall stall;
  private long turnover;

  public Epochs(SinkConfig config, String prefix, InstantSource clock) {
    this.stall = new Stall(clock);
    this.config = config;
    this.prefix = prefix;
  }

  public Outcome applyNext(Session session) {
    StagedData stage = new StagedData(session, config.name());
    List<Barrier> staged = stage.barriers(ControlRecords.topic(prefix));
    if (staged.isEmpty()) {
      return Outcome.NOTHING_STAGED;
    }
    Map<Partition, Long> progress = stage.progress();
    Function<Barrier, Optional<Span>> awaited =
        barrier ->
            spans(barrier)
                .filter(span -> progress.getOrDefault(partition(span), 0L) <= span.lastOffset())
                .findFirst();
    List<Barrier> complete =
        staged.stream().takeWhile(barrier -> awaited.apply(barrier).isEmpty()).toList();
    if (complete.isEmpty()) {
      Span span = awaited.apply(staged.get(0)).orElseThrow();
      stall
          .check(span, progress.getOrDefault(partition(span), 0L))
          .ifPresent(new Fence(session, config.name(), prefix)::report);
      return Outcome.ROWS_AWAITED;
    }
    position = session.transaction(() -> apply(stage, complete));
    return Outcome.APPLIED;
  }

  /**
   * Purges what replaced runs left half sent, unless a barrier for it may be waiting, and vacuums.
   */
  public void tidyIfDue(Session session) {
    if (turnover < TIDY_BYTES) {
      return;
    }
    turnover = 0;
    StagedData stage = new StagedData(session, config.name());
    if (!position.runs().isEmpty() && stage.barriers(ControlRecords.topic(prefix)).isEmpty()) {
      stage.purgeOrphans(prefix, position.runs().get(position.runs().size() - 1).run());
    }
    stage.vacuum();
  }

  private Position apply(StagedData stage, List<Barrier> barriers) {
    Fence fence = new Fence(stage.session(), config.name(), prefix);
    Epoch epoch =
        Epoch.plan(fence.lock(), barriers, config.settings().get(SinkConfig.COMMIT_MAX_BYTES));
    new Tables(config, stage, new TableStates(stage.session(), config.name(), prefix), definitions)
        .apply(epoch);

    List<Barrier> taken = barriers.subList(0, epoch.taken());
    Map<String, BatchId> lastBatches = new HashMap<>();
    Stream.concat(taken.stream().map(Barrier::batch), epoch.end().runs().stream())
        .forEach(batch -> lastBatches.put(batch.run(), batch));
    stage.purge(List.copyOf(lastBatches.values()));
    Set<Partition> moved =
        taken.stream()
            .flatMap(this::spans)
            .map(Epochs::partition)
            .collect(Collectors.toCollection(HashSet::new));
    moved.add(new Partition(ControlRecords.topic(prefix), 0));
    stage.mark(moved);
    fence.advance(epoch.end(), epoch.asOfMillis());
    turnover += EPOCH_BYTES + taken.stream().mapToLong(Barrier::bytes).sum();
    return epoch.end();
  }

  private Stream<Span> spans(Barrier barrier) {
    return barrier.spans().stream().filter(span -> config.subscribes(span.topic()));
  }

  private static Partition partition(Span span) {
    return new Partition(span.topic(), span.partition());
  }
}

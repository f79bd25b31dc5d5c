package io.pgsluice.harness.simulation;

import io.pgsluice.control.BatchId;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.epoch.Books;
import io.pgsluice.sink.epoch.Epoch;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.SyncLog;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.Segment;
import io.pgsluice.sink.stage.StagedBarrier;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Stands in for one session's view of the sink's own tables. */
final class MemoryBooks implements Books {
  /** Foreign topics need no stored position or state here. */
  private final boolean foreign;

  private final TargetState target;
  private final Fate fate;
  private final Runnable others;
  private final Runnable audit;
  private final int crashes;

  /** {@code others} run while it waits for the fence, and {@code audit} after each commit. */
  MemoryBooks(boolean foreign, TargetState target, Fate fate, Runnable others, Runnable audit) {
    this.foreign = foreign;
    this.target = target;
    this.fate = fate;
    this.others = others;
    this.audit = audit;
    this.crashes = target.crashes;
  }

  @Override
  public List<StagedBarrier> barriers(long fromOffset) {
    return target.stage.stream()
        .filter(staged -> staged.barrier() != null && staged.segment().firstOffset() >= fromOffset)
        .map(staged -> new StagedBarrier(staged.segment().firstOffset(), staged.barrier()))
        .limit(1 + fate.below(30))
        .toList();
  }

  @Override
  public Map<Partition, Long> progress() {
    return new HashMap<>(target.progress);
  }

  @Override
  public Epoch fenced(Function<Position, Epoch> work) {
    others.run();
    if (target.crashes != crashes) {
      throw SluiceException.retriable("The target has crashed");
    }
    Runnable rollback = target.checkpoint();
    Epoch epoch;
    try {
      epoch = work.apply(target.position);
      new Commits(fate).before();
    } catch (RuntimeException e) {
      rollback.run();
      throw e;
    }
    target.position = foreign ? target.position : epoch.end();
    fate.note(
        () ->
            "Epoch to "
                + target.position.lsn()
                + epoch
                    .lastApplied()
                    .map(last -> " by " + last.batch().run() + "/" + last.batch().number())
                    .orElse(""));
    audit.run();
    new Commits(fate).after();
    return epoch;
  }

  @Override
  public List<Segment> segments(List<BatchId> batches) {
    return target.stage.stream()
        .filter(staged -> staged.barrier() == null && batches.contains(staged.segment().batch()))
        .map(TargetState.Staged::segment)
        .toList();
  }

  @Override
  public byte[] payload(Segment segment) {
    return target.stage.stream()
        .filter(staged -> staged.segment().equals(segment))
        .findAny()
        .orElseThrow(() -> SluiceException.retriable("A partition is being staged again"))
        .payload();
  }

  @Override
  public Optional<TableDefinition> definition(String id) {
    return Optional.ofNullable(target.definitions.get(id));
  }

  @Override
  public List<TableState> states() {
    return List.copyOf(target.states.values());
  }

  @Override
  public List<TableState> states(Collection<TableName> tables) {
    return states().stream()
        .filter(state -> state.awaitsPlacement() || tables.contains(state.source()))
        .toList();
  }

  @Override
  public Optional<TableState> state(TableName table) {
    return states(List.of(table)).stream().filter(state -> state.source().equals(table)).findAny();
  }

  @Override
  public void save(TableState state) {
    if (foreign) {
      return;
    }
    fate.note(
        () ->
            state.source().name()
                + (state.current() ? " streams" : " stands still")
                + (state.loading() == null ? "" : ", in read " + state.loading().shadow().name())
                + ": "
                + state.reason()
                + ", "
                + state.delay());
    target.states.put(state.source(), state);
  }

  @Override
  public SyncLog syncs() {
    return new SyncLog() {
      @Override
      public void began(TableName table, long startedMillis) {
        fate.note(() -> table.name() + " begins the sync of " + startedMillis);
      }

      @Override
      public void ended(TableName table, long startedMillis, long rows) {
        fate.note(() -> table.name() + " is synced");
      }

      @Override
      public void interrupted(TableName table, String error) {}

      @Override
      public void failed(TableName table, long millis, String error) {}
    };
  }

  @Override
  public List<Segment> foreignSegments(Collection<String> exceptTopics, long bytes) {
    return target.stage.stream()
        .map(TargetState.Staged::segment)
        .filter(segment -> segment.foreign() && !exceptTopics.contains(segment.partition().topic()))
        .limit(1 + fate.below(5))
        .toList();
  }

  @Override
  public void delete(List<Segment> segments) {
    target.stage.removeIf(staged -> segments.contains(staged.segment()));
  }

  @Override
  public void purge(Collection<BatchId> lastBatches) {
    for (BatchId last : lastBatches) {
      target.stage.removeIf(
          staged ->
              staged.segment().batch().run().equals(last.run())
                  && staged.segment().batch().number() <= last.number());
    }
  }

  @Override
  public void purgeOrphans(String liveRun, Instant stagedBefore) {
    target.stage.removeIf(
        staged ->
            staged.barrier() == null
                && !staged.segment().foreign()
                && !staged.segment().batch().run().equals(liveRun)
                && staged.millis() < stagedBefore.toEpochMilli());
  }

  @Override
  public Map<Partition, Long> lowestStaged(Set<Partition> partitions) {
    return target.stage.stream()
        .map(TargetState.Staged::segment)
        .filter(segment -> partitions.contains(segment.partition()))
        .collect(Collectors.toMap(Segment::partition, Segment::firstOffset, Math::min));
  }

  @Override
  public void mark(Map<Partition, Long> markers) {
    target.markers.putAll(markers);
  }

  @Override
  public void report(String message) {
    target.report = foreign ? target.report : message;
  }

  @Override
  public void vacuum() {}

  @Override
  public boolean holdsForeign(Collection<String> exceptTopics) {
    return !foreignSegments(exceptTopics, 0).isEmpty();
  }

  @Override
  public boolean hasRequests() {
    return false;
  }
}

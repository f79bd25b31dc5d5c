package io.pgsluice.sink.run;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.epoch.Books;
import io.pgsluice.sink.epoch.Epoch;
import io.pgsluice.sink.ledger.Definitions;
import io.pgsluice.sink.ledger.Fence;
import io.pgsluice.sink.ledger.HoldRequests;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.PostgresSyncLog;
import io.pgsluice.sink.ledger.Reports;
import io.pgsluice.sink.ledger.SyncLog;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.ledger.TableStates;
import io.pgsluice.sink.stage.Offsets;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.Segment;
import io.pgsluice.sink.stage.StagedBarrier;
import io.pgsluice.sink.stage.StagedData;
import io.pgsluice.wire.ControlRecords;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The books in the schema {@code pgsluice}. */
record PostgresBooks(
    Session session, String sink, String prefix, Definitions definitions, SinkMetrics metrics)
    implements Books {
  @Override
  public List<StagedBarrier> barriers(long fromOffset) {
    return stage().barriers(ControlRecords.topic(prefix), fromOffset);
  }

  @Override
  public Map<Partition, Long> progress() {
    return new Offsets(session, sink).progress();
  }

  @Override
  public Epoch fenced(Function<Position, Epoch> work) {
    return metrics.observe(() -> commit(work));
  }

  private Epoch commit(Function<Position, Epoch> work) {
    Fence fence = new Fence(session, sink, prefix);
    return session.transaction(
        () -> {
          // Users' constraints can hold between source transactions, but not between tables or
          // slices.
          session.execute("set constraints all deferred");
          Epoch epoch = work.apply(fence.lock());
          fence.advance(epoch.end(), epoch.lastApplied().map(Barrier::asOfMillis).orElse(0L));
          return epoch;
        });
  }

  @Override
  public List<Segment> segments(List<BatchId> batches) {
    return stage().segments(batches);
  }

  @Override
  public byte[] payload(Segment segment) {
    return stage().payload(segment);
  }

  @Override
  public Optional<TableDefinition> definition(String id) {
    return definitions.find(session, id);
  }

  @Override
  public List<TableState> states() {
    return tableStates().all();
  }

  @Override
  public List<TableState> states(Collection<TableName> tables) {
    return tableStates().concerning(tables);
  }

  @Override
  public Optional<TableState> state(TableName table) {
    return tableStates().find(table);
  }

  @Override
  public void save(TableState state) {
    tableStates().save(state);
  }

  @Override
  public boolean hasRequests() {
    return new HoldRequests(session).any(sink, prefix);
  }

  @Override
  public SyncLog syncs() {
    return new PostgresSyncLog(session, sink, prefix);
  }

  @Override
  public List<Segment> foreignSegments(Collection<String> exceptTopics, long bytes) {
    return stage().foreignSegments(exceptTopics, bytes);
  }

  @Override
  public boolean holdsForeign(Collection<String> exceptTopics) {
    return stage().holdsForeign(exceptTopics);
  }

  @Override
  public void delete(List<Segment> segments) {
    stage().delete(segments);
  }

  @Override
  public void purge(Collection<BatchId> lastBatches) {
    stage().purge(lastBatches);
  }

  @Override
  public void purgeOrphans(String liveRun, Instant stagedBefore) {
    stage().purgeOrphans(prefix, liveRun, stagedBefore);
  }

  @Override
  public Map<Partition, Long> lowestStaged(Set<Partition> partitions) {
    return stage().lowestStaged(partitions);
  }

  @Override
  public void mark(Map<Partition, Long> markers) {
    new Offsets(session, sink).mark(markers);
  }

  @Override
  public void report(String message) {
    new Reports(session, sink, prefix).post(Reports.Reporter.SINK, message);
  }

  @Override
  public void vacuum() {
    stage().vacuum();
  }

  TableStates tableStates() {
    return new TableStates(session, sink, prefix);
  }

  private StagedData stage() {
    return new StagedData(session, sink);
  }
}

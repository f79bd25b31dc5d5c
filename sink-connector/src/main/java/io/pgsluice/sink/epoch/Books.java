package io.pgsluice.sink.epoch;

import io.pgsluice.control.BatchId;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.SyncLog;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.Segment;
import io.pgsluice.sink.stage.StagedBarrier;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * What the target keeps for one source of one sink: its stage, its position and its tables' states.
 */
public interface Books {
  /**
   * The oldest staged barriers from this offset of the control topic on; only some if they are
   * many.
   */
  List<StagedBarrier> barriers(long fromOffset);

  /** The offset up to which each partition is staged. */
  Map<Partition, Long> progress();

  /**
   * Runs one transaction behind the fence, given the applied position, and stores the epoch's end.
   */
  Epoch fenced(Function<Position, Epoch> work);

  /** The row segments of these batches, in each partition's order. */
  List<Segment> segments(List<BatchId> batches);

  byte[] payload(Segment segment);

  Optional<TableDefinition> definition(String id);

  default TableDefinition requireDefinition(String id) {
    return definition(id)
        .orElseThrow(
            () ->
                SluiceException.fatal(
                    "pgsluice._sluice_definitions lacks a definition that staged rows need. Reset"
                        + " the sink's offsets, then the source's"));
  }

  List<TableState> states();

  /** The states of these tables, and of those that need tending. */
  List<TableState> states(Collection<TableName> tables);

  Optional<TableState> state(TableName table);

  void save(TableState state);

  /** Whether a user has asked for a way out of a hold. */
  boolean hasRequests();

  SyncLog syncs();

  /**
   * The oldest segments that have no barriers, in each partition's order, up to about this size.
   */
  List<Segment> foreignSegments(Collection<String> exceptTopics, long bytes);

  boolean holdsForeign(Collection<String> exceptTopics);

  void delete(List<Segment> segments);

  /** Deletes everything of each run up to its given batch, barriers and late repeats included. */
  void purge(Collection<BatchId> lastBatches);

  /** Deletes the rows of every other run that were staged before that time. */
  void purgeOrphans(String liveRun, Instant stagedBefore);

  /** The lowest offset that is still staged, for those of the partitions that have one. */
  Map<Partition, Long> lowestStaged(Set<Partition> partitions);

  /** Stores where each partition is to be staged from if the stage is lost. */
  void mark(Map<Partition, Long> markers);

  /** Shows on every table what holds them up. An empty message ends that. */
  void report(String message);

  void vacuum();
}

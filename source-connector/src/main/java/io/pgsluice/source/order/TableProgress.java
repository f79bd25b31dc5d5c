package io.pgsluice.source.order;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.Scope;
import io.pgsluice.control.Sync;
import io.pgsluice.control.TableStatus;
import io.pgsluice.model.Key;
import io.pgsluice.model.TableName;
import io.pgsluice.source.table.Restriction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far one table has come, within a resume point.
 *
 * @param synced the last complete sync of a table that follows no log
 * @param paused whether its changes are being dropped
 * @param unannounced whether a sink has yet to hear that it comes with no first read
 * @param stale the rows of the partitions that have yet to be read again
 */
public record TableProgress(
    TableName table,
    String topic,
    int generation,
    TableStatus status,
    @Nullable Bookmark read,
    @Nullable Synced synced,
    @Nullable Restriction restriction,
    @Nullable Boolean paused,
    @Nullable Boolean unannounced,
    @Nullable Scope stale) {

  /**
   * Where a read in chunks stands.
   *
   * @param lastStep the batch that holds its latest step
   * @param after every key up to this one is read
   * @param rangesDone whether only the queue is left
   * @param queue keys that must be read on their own
   * @param outcome for a sync
   * @param sealed {@code after} and {@code queue}, encrypted, where the key is masked
   */
  public record Bookmark(
      String id,
      Sync sync,
      BatchId lastStep,
      @Nullable Key after,
      boolean rangesDone,
      List<Key> queue,
      @Nullable Synced outcome,
      @Nullable String sealed) {
    public Bookmark(
        String id,
        Sync sync,
        BatchId lastStep,
        @Nullable Key after,
        boolean rangesDone,
        List<Key> queue,
        @Nullable Synced outcome) {
      this(id, sync, lastStep, after, rangesDone, queue, outcome, null);
    }

    Bookmark leadingTo(Synced synced) {
      return new Bookmark(id, sync, lastStep, after, rangesDone, queue, synced);
    }
  }

  /** A sync's place in the schedule, its start, and where it leaves the cursor. */
  public record Synced(long slotMillis, long startedMillis, @Nullable CursorState cursor) {}

  TableProgress withoutRead() {
    return withStatus(status);
  }

  TableProgress withRead(@Nullable Bookmark next) {
    return new TableProgress(
        table, topic, generation, status, next, synced, restriction, paused, unannounced, stale);
  }

  TableProgress withStatus(TableStatus next) {
    return new TableProgress(
        table, topic, generation, next, null, synced, restriction, paused, unannounced, stale);
  }

  TableProgress withTopic(String next) {
    return new TableProgress(
        table, next, generation, status, read, synced, restriction, paused, unannounced, stale);
  }
}

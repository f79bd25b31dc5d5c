package io.pgsluice.source.order;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.TableStatus;
import io.pgsluice.model.Key;
import io.pgsluice.model.TableName;
import io.pgsluice.source.table.Fingerprint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far one table has come, within a resume point. */
public record TableProgress(
    TableName table,
    String topic,
    Fingerprint fingerprint,
    int generation,
    TableStatus status,
    @Nullable Bookmark read) {

  /**
   * Where a keyed read stands.
   *
   * @param lastStep the batch that holds its latest step
   * @param after every key up to this one is read
   * @param rangesDone whether only the queue is left
   * @param queue keys that must be read on their own
   */
  public record Bookmark(
      String id, BatchId lastStep, @Nullable Key after, boolean rangesDone, List<Key> queue) {}

  TableProgress withoutRead() {
    return new TableProgress(table, topic, fingerprint, generation, status, null);
  }
}

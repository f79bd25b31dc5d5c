package io.pgsluice.source.order;

import io.pgsluice.model.Key;
import io.pgsluice.source.read.Chunk;
import io.pgsluice.source.read.KeyRange;
import io.pgsluice.source.read.LastKey;
import io.pgsluice.source.read.TableReader;
import io.pgsluice.source.table.SourceTable;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a table into key ranges, a few ahead of the lanes. Keys above the last one at the start come
 * through the log.
 */
final class RangePlan {
  private final SourceTable table;
  private final TableReader reader;
  private final int mostRows;
  private final CompletableFuture<LastKey> lastKey;
  private @Nullable CompletableFuture<Optional<Key>> boundary;
  private @Nullable Key planned;
  private int rows;
  private boolean exhausted;

  RangePlan(SourceTable table, TableReader reader, @Nullable Key after, int mostRows) {
    this.table = table;
    this.reader = reader;
    this.mostRows = mostRows;
    this.lastKey = reader.lastKey(table);
    this.planned = after;
    this.rows = Math.min(mostRows, 1000);
  }

  /** The next range, if it is known yet. */
  Optional<KeyRange> next(OpenBatch batch) {
    // Until the stream has passed that snapshot, higher keys may be there whose deletes it saw.
    if (exhausted || !lastKey.isDone() || !batch.passed(lastKey.join().watermark())) {
      return Optional.empty();
    }
    Optional<Key> last = lastKey.join().key();
    if (last.isEmpty()) {
      exhausted = true;
      return Optional.empty();
    }
    Optional<KeyRange> range = Optional.empty();
    if (boundary != null && boundary.isDone()) {
      Key through = boundary.join().orElse(last.get());
      range = Optional.of(new KeyRange(planned, through));
      planned = through;
      exhausted = through.equals(last.get());
      boundary = null;
    }
    if (boundary == null && !exhausted) {
      boundary = reader.boundary(table, new KeyRange(planned, last.get()), rows);
    }
    return range;
  }

  /** Sizes later ranges so that they fit a chunk. */
  void learn(Chunk chunk) {
    if (!chunk.rows().isEmpty()) {
      rows =
          (int)
              Math.max(
                  1,
                  Math.min(
                      mostRows, Chunk.MAX_WEIGHT * 3 / 4 * chunk.rows().size() / chunk.weight()));
    }
  }

  boolean exhausted() {
    return exhausted;
  }
}

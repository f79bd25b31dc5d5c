package io.pgsluice.source.read;

import io.pgsluice.model.Key;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Runs the queries of a read in the background. Any of them may fail with {@link ReadAborted}. */
public interface TableReader {
  /** With {@code pause}, it waits a moment first. */
  CompletableFuture<Writers> writers(SourceTable table, boolean pause);

  /** Comes before every other query of a sync. */
  CompletableFuture<Survey> survey(SourceTable table, int chunkRows);

  CompletableFuture<LastKey> lastKey(SourceTable table);

  /** The key of the range's {@code rows}th row, if it has that many. */
  CompletableFuture<Optional<Key>> boundary(SourceTable table, KeyRange range, int rows);

  CompletableFuture<Chunk> range(SourceTable table, KeyRange range);

  CompletableFuture<Chunk> keys(SourceTable table, List<Key> keys);

  Scan scan(SourceTable table);
}

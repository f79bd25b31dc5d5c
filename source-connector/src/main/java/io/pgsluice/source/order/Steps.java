package io.pgsluice.source.order;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.ReadStep;
import io.pgsluice.control.Sync;
import io.pgsluice.model.Key;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The chain of one read's steps. */
final class Steps {
  private final SourceTable table;
  private final String read;
  private final Sync sync;
  private @Nullable BatchId latest;
  private boolean clears;

  /** {@code latest} is null for a read that has yet to begin. */
  Steps(SourceTable table, String read, Sync sync, @Nullable BatchId latest) {
    this.table = table;
    this.read = read;
    this.sync = sync;
    this.latest = latest;
  }

  /**
   * Has the read begin with a truncation, which tells plain consumers that it replaces the rows.
   */
  Steps clearing(boolean replaces) {
    clears = replaces;
    return this;
  }

  SourceTable table() {
    return table;
  }

  boolean begun() {
    return latest != null;
  }

  void add(OpenBatch batch, boolean last) {

    TableDefinition definition = table.definition();
    batch.step(
        definition,
        new ReadStep(
            table.name(),
            definition.topic(),
            read,
            sync,
            definition.id(),
            latest,
            sync.whole() ? table.catalog().estimatedRows() : -1,
            last));
    if (latest == null && clears) {
      batch.addClearing(definition);
    }
    latest = batch.id();
  }

  Optional<TableProgress.Bookmark> bookmark(
      @Nullable Key after, boolean rangesDone, List<Key> queue) {
    // A sink keeps no shadow of some partitions for a source to come back to.
    return Optional.ofNullable(latest)
        .filter(step -> sync.scope() == null)
        .map(step -> new TableProgress.Bookmark(read, sync, step, after, rangesDone, queue, null));
  }
}

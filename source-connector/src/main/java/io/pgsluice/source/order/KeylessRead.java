package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.BatchId;
import io.pgsluice.model.Change;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.Snapshot;
import io.pgsluice.source.read.ReadAborted;
import io.pgsluice.source.read.Scan;
import io.pgsluice.source.read.TableReader;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a keyless table under one snapshot, which it sends along: the sink adds the later changes
 * that the snapshot does not see. So it must end after the last change that the snapshot does see.
 */
final class KeylessRead implements TableRead {
  private final SourceTable table;
  private final TableReader reader;
  private final String id;
  private @Nullable Journal journal;
  private @Nullable Scan scan;
  private @Nullable ScanPatch patch;
  private @Nullable BatchId lastStep;
  private boolean truncated;

  KeylessRead(SourceTable table, TableReader reader, String id) {
    this.table = table;
    this.reader = reader;
    this.id = id;
  }

  @Override
  public void observe(Change change) {
    if (journal != null) {
      journal.add(change);
    }
    truncated |= scan != null && change.op() == Op.TRUNCATE;
  }

  @Override
  public boolean aboutToBegin() {
    return lastStep == null && scan != null && scan.snapshot().isDone();
  }

  @Override
  public boolean advance(OpenBatch batch, int lanes) {
    if (truncated) {
      throw new CompletionException(new ReadAborted("it was truncated"));
    }
    if (patch == null) {
      tryToBegin(batch);
      return false;
    }
    Scan running = requireNonNull(scan);
    // In this order: the watermark follows the last piece, and throws if the scan failed.
    boolean passed = running.watermark().isDone() && batch.passed(running.watermark().join());
    Optional<List<Row>> piece = running.take().map(patch::remaining);
    boolean last = passed && piece.isEmpty();
    if (last || piece.isPresent()) {
      batch.step(table, id, lastStep, null, last);
      lastStep = batch.id();
      piece.ifPresent(rows -> batch.addRead(table.definition(), rows));
    }
    return last;
  }

  @Override
  public Optional<TableProgress.Bookmark> bookmark() {
    return Optional.empty();
  }

  @Override
  public void cancel() {
    if (scan != null) {
      scan.abort("it is no longer needed");
      scan = null;
    }
  }

  private void tryToBegin(OpenBatch batch) {
    Journal changes = journal == null ? new Journal(table, reader) : journal;
    journal = changes;
    if (!changes.settled()) {
      return;
    }
    if (scan == null) {
      scan = reader.scan(table);
    } else if (scan.watermark().isCompletedExceptionally()) {
      scan.watermark().join();
    } else if (scan.snapshot().isDone() && !batch.touches(table.name())) {
      Snapshot snapshot = scan.snapshot().join();
      List<Change> missed = changes.missedBy(snapshot);
      if (!changes.canPatch(snapshot)
          || missed.stream().anyMatch(change -> change.op() == Op.TRUNCATE)) {
        cancel();
        return;
      }
      patch = new ScanPatch(table.definition(), missed);
      batch.step(table, id, null, snapshot, false);
      batch.addRead(table.definition(), patch.additions());
      lastStep = batch.id();
      journal = null;
    }
  }
}

package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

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
 * Reads a table with one query. A keyless table's snapshot is sent along: the sink adds the later
 * changes that the snapshot does not see. So it must end after the last change that the snapshot
 * does see.
 */
final class ScanRead implements TableRead {
  private final SourceTable table;
  private final TableReader reader;
  private final Steps steps;
  private @Nullable Journal journal;
  private @Nullable Scan scan;
  private @Nullable ScanPatch patch;

  private boolean truncated;

  ScanRead(Steps steps, TableReader reader) {
    this.table = steps.table();
    this.reader = reader;
    this.steps = steps;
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
    return !steps.begun() && scan != null && scan.snapshot().isDone();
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
      steps.add(batch, last);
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
      steps.add(batch, table.definition().keyed() ? null : snapshot, false);
      batch.addRead(table.definition(), patch.additions());

      journal = null;
    }
  }
}

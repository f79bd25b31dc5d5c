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
 * Reads a table with one query. It begins once the stream has passed all that the snapshot sees, so
 * every later change adds to its rows.
 */
final class ScanRead implements TableRead {
  private final SourceTable table;
  private final TableReader reader;
  private final Steps steps;
  private @Nullable Journal journal;
  private @Nullable Scan scan;
  private @Nullable ScanPatch patch;

  private boolean truncated;
  private boolean passed;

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
    return !steps.begun() && passed;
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
    // In this order: the end follows the last piece, and throws if the scan failed.
    boolean ended = running.end().isDone() && running.end().join();
    Optional<List<Row>> piece = running.take().map(patch::remaining);
    boolean last = ended && piece.isEmpty();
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
      passed = false;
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
    } else if (scan.end().isCompletedExceptionally()) {
      scan.end().join();
    } else if (scan.start().isDone()) {
      Snapshot snapshot = scan.start().join().snapshot();
      changes.learn(snapshot);
      changes.prune(List.of(snapshot));
      passed = batch.passed(scan.start().join().watermark());
      if (!passed || batch.touches(table.name())) {
        return;
      }
      List<Change> missed = changes.missedBy(snapshot);
      if (!changes.canPatch(snapshot)
          || missed.stream().anyMatch(change -> change.op() == Op.TRUNCATE)) {
        cancel();
        return;
      }
      patch = new ScanPatch(table.definition(), missed);
      steps.add(batch, false);
      batch.addRead(table.definition(), patch.additions());

      journal = null;
    }
  }
}

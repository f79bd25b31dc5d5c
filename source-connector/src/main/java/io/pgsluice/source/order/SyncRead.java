package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.Change;
import io.pgsluice.source.read.Survey;
import io.pgsluice.source.read.TableReader;
import io.pgsluice.source.table.SourceTable;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One sync of a table that follows no log: a survey, and then the read that it advises. */
final class SyncRead implements TableRead {
  private final Steps steps;
  private final TableReader reader;
  private final int chunkRows;
  private TableProgress.Synced outcome;
  private @Nullable CompletableFuture<Survey> survey;
  private @Nullable TableRead rows;

  /** {@code outcome} has the cursor's state from before the sync. */
  SyncRead(Steps steps, TableReader reader, int chunkRows, TableProgress.Synced outcome) {
    this.steps = steps;
    this.reader = reader;
    this.chunkRows = chunkRows;
    this.outcome = outcome;
  }

  static SyncRead resume(
      SourceTable table, TableReader reader, int chunkRows, TableProgress.Bookmark bookmark) {
    SyncRead read =
        new SyncRead(
            new Steps(table, bookmark.id(), bookmark.sync(), null),
            reader,
            chunkRows,
            requireNonNull(bookmark.outcome()));
    read.rows = KeyedRead.resume(table, reader, chunkRows, bookmark);
    return read;
  }

  /** What the table has had, once the sync is complete. */
  TableProgress.Synced outcome() {
    return outcome;
  }

  @Override
  public void observe(Change change) {}

  @Override
  public boolean aboutToBegin() {
    return rows == null ? survey != null && survey.isDone() : rows.aboutToBegin();
  }

  @Override
  public boolean advance(OpenBatch batch, int lanes) {
    if (rows != null) {
      return rows.advance(batch, lanes);
    }
    if (survey == null) {
      survey = reader.survey(steps.table(), chunkRows);
    }
    if (!survey.isDone() || batch.touches(steps.table().name())) {
      return false;
    }
    Survey found = survey.join();
    CursorState cursor = outcome.cursor();
    outcome =
        new TableProgress.Synced(
            outcome.slotMillis(),
            outcome.startedMillis(),
            cursor == null ? null : cursor.after(found));
    if (found.route() == Survey.Route.NO_ROWS) {
      steps.add(batch, true);
      return true;
    }
    rows =
        found.route() == Survey.Route.CHUNKS
            ? new KeyedRead(steps, reader, chunkRows)
            : new ScanRead(steps, reader);
    return false;
  }

  @Override
  public Optional<TableProgress.Bookmark> bookmark() {
    return Optional.ofNullable(rows)
        .flatMap(TableRead::bookmark)
        .map(bookmark -> bookmark.leadingTo(outcome));
  }

  @Override
  public void cancel() {
    if (survey != null) {
      survey.cancel(false);
    }
    if (rows != null) {
      rows.cancel();
    }
  }
}

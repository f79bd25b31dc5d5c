package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Notice;
import io.pgsluice.control.TableStatus;
import io.pgsluice.model.Change;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.TableName;
import io.pgsluice.source.read.ReadAborted;
import io.pgsluice.source.table.SourceTable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table through a run: whether it needs a read, and what a sink has yet to be told about it.
 */
final class TrackedTable {
  static final String CHANGED =
      "It changed in a way that the log does not carry, and is queued to be read again.";
  private static final Logger LOG = LoggerFactory.getLogger(TrackedTable.class);

  private TableProgress progress;
  private @Nullable SourceTable table;
  private @Nullable TableRead read;
  private @Nullable Lsn readableFrom;
  private @Nullable Notice notice;

  TrackedTable(TableProgress stored) {
    progress = stored;
  }

  static TrackedTable unread(SourceTable table) {
    return new TrackedTable(
        new TableProgress(
            table.name(),
            table.definition().topic(),
            table.fingerprint(),
            table.generation(),
            TableStatus.UNREAD,
            null));
  }

  /** Takes in what a look found. {@code resume} revives the read of a stored bookmark. */
  void seen(SourceTable now, Lsn lookPosition, Function<TableProgress.Bookmark, TableRead> resume) {
    SourceTable earlier = table;
    TableProgress before = progress;
    table = now;
    progress =
        new TableProgress(
            now.name(),
            now.definition().topic(),
            now.fingerprint(),
            now.generation(),
            before.status(),
            null);
    if (now.problem() != null) {
      if (earlier == null || !now.problem().equals(earlier.problem())) {
        LOG.warn("Table {} waits. {}", now.name(), now.problem());
        needsRead(true, now.problem());
      }
    } else if (!before.fingerprint().describesSameRows(now.fingerprint())
        || (earlier != null && earlier.problem() != null)) {
      needsRead(true, CHANGED);
    } else if (before.generation() != now.generation()) {
      needsRead(before.status() == TableStatus.INTERRUPTED, "It is queued to be read again.");
    } else if (before.read() != null) {
      read = resume.apply(before.read());
    } else if (earlier == null && before.status() != TableStatus.LOADED) {
      needsRead(before.status() == TableStatus.INTERRUPTED, "It is queued to be read.");
    } else if (earlier == null) {
      remind();
    }
    if (readableFrom == null) {
      readableFrom = lookPosition;
    }
  }

  /** Loud: a sink may have missed the table's read, or be waiting for one that a dead run began. */
  void remind() {
    if (notice == null && progress.status() == TableStatus.LOADED) {
      notice = new Notice(name(), progress.topic(), TableStatus.LOADED, "");
    }
  }

  void gone() {
    table = null;
    needsRead(true, "It was dropped or renamed at the source, or is no longer selected.");
  }

  /** The log showed that the table changed. Returns whether that calls for another look. */
  boolean doubt(Lsn position, String reason) {
    boolean known =
        progress.status() == TableStatus.INTERRUPTED
            && read == null
            && (readableFrom == null || position.before(readableFrom));
    if (!known) {
      LOG.warn("Table {} waits. {}", name(), reason);
      needsRead(true, reason);
    }
    return !known;
  }

  /** Returns false if the change does not fit the table as it is known. */
  boolean observe(Change change) {
    boolean fits = table != null && table.definition().id().equals(change.definition().id());
    if (fits && read != null) {
      read.observe(change);
    }
    return fits;
  }

  /** Whether it has a read to start or to go on with. */
  boolean readable(Lsn position) {
    return progress.status() != TableStatus.LOADED
        && table != null
        && table.problem() == null
        && readableFrom != null
        && !position.before(readableFrom);
  }

  TableRead read(Function<SourceTable, TableRead> start) {
    if (read == null) {
      LOG.info("Reading {}", progress.table());
      read = start.apply(requireNonNull(table));
    }
    return read;
  }

  void loaded() {
    LOG.info("Read {}", progress.table());
    dropRead();
    setStatus(TableStatus.LOADED);
  }

  /** The read starts over after the next look. */
  void aborted(ReadAborted cause) {
    LOG.warn("The read of {} starts again: {}", progress.table(), cause.getMessage());
    dropRead();
    readableFrom = null;
  }

  /**
   * Puts what a sink should know into the batch. A sink may skip a batch that repeats an earlier
   * run, so a gap is told again until {@code fresh}.
   */
  void tell(OpenBatch batch, boolean fresh) {
    if (notice != null && (fresh || notice.status() == TableStatus.INTERRUPTED)) {
      batch.notice(notice);
      notice = fresh ? null : notice;
    }
  }

  /** Whether the sequencer has nothing to do for it until the next look or doubt. */
  boolean atRest() {
    return notice == null
        && (progress.status() == TableStatus.LOADED || table == null || table.problem() != null);
  }

  boolean forgettable() {
    return table == null && notice == null;
  }

  TableName name() {
    return progress.table();
  }

  TableProgress progress() {
    return read == null
        ? progress
        : new TableProgress(
            progress.table(),
            progress.topic(),
            progress.fingerprint(),
            progress.generation(),
            progress.status(),
            read.bookmark().orElse(null));
  }

  private void needsRead(boolean interrupted, String reason) {
    dropRead();
    setStatus(interrupted ? TableStatus.INTERRUPTED : TableStatus.UNREAD);
    readableFrom = null;
    notice = new Notice(progress.table(), progress.topic(), progress.status(), reason);
  }

  private void setStatus(TableStatus status) {
    progress =
        new TableProgress(
            progress.table(),
            progress.topic(),
            progress.fingerprint(),
            progress.generation(),
            status,
            null);
  }

  private void dropRead() {
    if (read != null) {
      read.cancel();
      read = null;
    }
  }
}

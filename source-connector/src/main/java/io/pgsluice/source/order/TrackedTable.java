package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Notice;
import io.pgsluice.control.TableStatus;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.Schedule;
import io.pgsluice.source.read.ReadAborted;
import io.pgsluice.source.table.Fingerprint;
import io.pgsluice.source.table.Restriction;
import io.pgsluice.source.table.SourceTable;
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

  /** After a failed sync, unless the schedule comes round sooner. */
  private static final long RETRY_MILLIS = 60_000;

  private static final long QUICK_RETRY_MILLIS = 5_000;

  private final Reads reads;
  private final TableName name;
  private final String topic;
  private Fingerprint fingerprint;
  private int generation;
  private TableStatus status;
  private TableProgress.@Nullable Bookmark bookmark;
  private TableProgress.@Nullable Synced synced;
  private @Nullable Restriction restriction;
  private boolean unannounced;

  /**
   * It lasts until the run after the pause has caught up, since the paused run may have dropped
   * what comes again.
   */
  private boolean dropsChanges;

  private @Nullable SourceTable table;
  private @Nullable TableRead read;
  private @Nullable Lsn readableFrom;
  private @Nullable Notice notice;
  private long retryMillis;
  private long nextSyncMillis = Schedule.NEVER;

  TrackedTable(TableProgress stored, Reads reads) {
    this.reads = reads;
    name = stored.table();
    topic = stored.topic();
    fingerprint = stored.fingerprint();
    generation = stored.generation();
    status = stored.status();
    bookmark = stored.read();
    synced = stored.synced();
    restriction = stored.restriction();
    dropsChanges = Boolean.TRUE.equals(stored.paused());
    unannounced = Boolean.TRUE.equals(stored.unannounced());
  }

  static TrackedTable unread(SourceTable table, Reads reads) {
    return new TrackedTable(
        new TableProgress(
            table.name(),
            table.definition().topic(),
            table.fingerprint(),
            table.selection().generation(),
            TableStatus.UNREAD,
            null,
            null,
            null,
            null,
            table.selection().generation() == 0),
        reads);
  }

  /** Takes in what a look found. */
  void seen(SourceTable now, Lsn lookPosition) {
    SourceTable earlier = table;
    table = now;
    restriction = now.selection().restriction();
    dropsChanges = now.followsLog() && (dropsChanges || paused());
    unannounced &= now.selection().skipsFirstRead() && now.selection().generation() == 0;
    String problem = now.problem();
    if (problem == null) {
      judge(now, earlier);
    } else if (earlier == null || !problem.equals(earlier.problem())) {
      LOG.warn("Table {} waits. {}", name, problem);
      if (now.followsLog()) {
        needsRead(true, problem);
      } else {
        dropRead();
        notice = new Notice(name, topic, TableStatus.FAILED, problem);
      }
    }
    if (readableFrom == null) {
      readableFrom = lookPosition;
    }
  }

  private void judge(SourceTable now, @Nullable SourceTable earlier) {
    boolean mended = earlier != null && earlier.problem() != null;
    if (unannounced && !paused()) {
      status = TableStatus.LOADED;
      notice = null;
    } else if (!fingerprint.describesSameRows(now.fingerprint()) || (mended && now.followsLog())) {
      needsRead(true, CHANGED);
    } else if (generation != now.selection().generation()) {
      needsRead(status == TableStatus.INTERRUPTED, "It is queued to be read again.");
    } else if (earlier == null || mended) {
      if (bookmark == null && status != TableStatus.LOADED) {
        needsRead(status == TableStatus.INTERRUPTED, "It is queued to be read.");
      } else if (bookmark != null && !paused()) {
        read = reads.resume(now, synced, bookmark);
        bookmark = null;
      }
      remind();
    }
    fingerprint = now.fingerprint();
    generation = now.selection().generation();
    planNextSync();
  }

  /** Loud: a sink may have missed the table's read, or be waiting for one that a dead run began. */
  void remind() {
    if (notice == null
        && read == null
        && retryMillis == 0
        && table != null
        && table.problem() == null
        && !unannounced
        && (status == TableStatus.LOADED || paused())) {
      notice = notice(TableStatus.LOADED, "");
    }
  }

  void gone() {
    table = null;
    needsRead(true, "It was dropped or renamed at the source, or is no longer selected.");
  }

  /** The log showed that the table changed. Returns whether that calls for another look. */
  boolean doubt(Lsn position, String reason) {
    boolean known =
        status == TableStatus.INTERRUPTED
            && read == null
            && bookmark == null
            && (dropsChanges || readableFrom == null || position.before(readableFrom));
    if (!known) {
      needsRead(true, reason);
      LOG.warn("Table {} waits. {}", name, requireNonNull(notice).reason());
    }
    return !known;
  }

  boolean dropsChanges() {
    return dropsChanges;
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
    return dueMillis() <= reads.nowMillis()
        && !dropsChanges
        && readableFrom != null
        && !position.before(readableFrom);
  }

  /** When it next has a read to work on, as far as is known. */
  long dueMillis() {
    if (table == null || table.problem() != null || paused()) {
      return Schedule.NEVER;
    }
    return Math.max(retryMillis, read != null || status != TableStatus.LOADED ? 0 : nextSyncMillis);
  }

  TableRead read() {
    if (read == null) {
      if (status != TableStatus.LOADED) {
        LOG.info("Reading {}", name);
      }
      read =
          bookmark == null
              ? reads.start(requireNonNull(table), status == TableStatus.LOADED ? synced : null)
              : reads.resume(requireNonNull(table), synced, bookmark);
      bookmark = null;
      retryMillis = 0;
    }
    return read;
  }

  void loaded() {
    if (status != TableStatus.LOADED) {
      LOG.info("Read {}", name);
    }
    synced = read instanceof SyncRead sync ? sync.outcome() : null;
    dropRead();
    status = TableStatus.LOADED;
    planNextSync();
  }

  /** The read starts over after the next look. */
  void aborted(ReadAborted cause) {
    LOG.warn("The read of {} starts again: {}", name, cause.getMessage());
    dropRead();
    readableFrom = null;
  }

  /**
   * A failed sync, or a row that a filter fails on, holds up no other table. The read is tried
   * again.
   */
  void failed(SluiceException cause) {
    SourceTable failing = requireNonNull(table);
    if (failing.followsLog() && !(cause.badRow() && failing.selection().filter() != null)) {
      throw cause;
    }
    LOG.warn("Table {} waits. {}", name, cause.reason());
    TableProgress.Bookmark reached =
        cause.retriable() && read != null ? read.bookmark().orElse(null) : null;
    dropRead();
    bookmark = reached;
    notice =
        new Notice(
            name, topic, TableStatus.FAILED, cause.reason() + ". The read will be tried again.");
    long now = reads.nowMillis();
    retryMillis =
        Math.min(
            now + (cause.retriable() ? QUICK_RETRY_MILLIS : RETRY_MILLIS),
            failing.followsLog() ? Schedule.NEVER : reads.schedule(failing).dueAfter(now));
  }

  /**
   * Puts what a sink should know into the batch. A sink may skip a batch that repeats an earlier
   * run, so what cannot wait is told again until {@code fresh}.
   */
  void tell(OpenBatch batch, boolean fresh) {
    if (notice != null && (fresh || notice.status() == TableStatus.INTERRUPTED)) {
      batch.notice(notice);
      notice = fresh ? null : notice;
    }
    if (unannounced && status == TableStatus.LOADED && table != null) {
      reads.announce(table, batch);
      unannounced = !fresh;
    }
    dropsChanges &= paused() || !fresh;
  }

  /** Whether the sequencer has nothing to do for it until the next look, doubt or due time. */
  boolean atRest() {
    return notice == null
        && dueMillis() > reads.nowMillis()
        && !(unannounced && status == TableStatus.LOADED)
        && (paused() || !dropsChanges);
  }

  boolean forgettable() {
    return table == null && notice == null;
  }

  TableName name() {
    return name;
  }

  TableProgress progress() {
    return new TableProgress(
        name,
        topic,
        fingerprint,
        generation,
        status,
        read == null ? bookmark : read.bookmark().orElse(null),
        synced,
        restriction,
        dropsChanges ? true : null,
        unannounced ? true : null);
  }

  private boolean paused() {
    return table != null && table.selection().paused();
  }

  private void planNextSync() {
    nextSyncMillis =
        synced == null || table == null
            ? Schedule.NEVER
            : reads.schedule(table).dueAfter(synced.slotMillis());
  }

  private void needsRead(boolean interrupted, String reason) {
    dropRead();
    unannounced &= status != TableStatus.LOADED;
    status = interrupted ? TableStatus.INTERRUPTED : TableStatus.UNREAD;
    readableFrom = null;
    retryMillis = 0;
    notice = notice(status, reason);
  }

  private Notice notice(TableStatus told, String reason) {
    if (!paused()) {
      return new Notice(name, topic, told, reason);
    }
    return told == TableStatus.INTERRUPTED
        ? new Notice(name, topic, told, "It is paused at the source, and is read again afterwards.")
        : new Notice(name, topic, TableStatus.PAUSED, "It is paused at the source.");
  }

  private void dropRead() {
    bookmark = null;
    if (read != null) {
      read.cancel();
      read = null;
    }
  }
}

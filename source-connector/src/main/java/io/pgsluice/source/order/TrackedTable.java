package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Notice;
import io.pgsluice.control.Scope;
import io.pgsluice.control.TableStatus;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.Schedule;
import io.pgsluice.source.read.ReadAborted;
import io.pgsluice.source.table.Alteration;
import io.pgsluice.source.table.Look;
import io.pgsluice.source.table.Restriction;
import io.pgsluice.source.table.Shape;
import io.pgsluice.source.table.SourceTable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table through a run: whether it needs a read, and what a sink has yet to be told about it.
 */
final class TrackedTable {
  private static final String QUEUED = "It is queued to be read again.";
  private static final Logger LOG = LoggerFactory.getLogger(TrackedTable.class);

  /** After a failed sync, unless the schedule comes round sooner. */
  private static final long RETRY_MILLIS = 60_000;

  private static final long QUICK_RETRY_MILLIS = 5_000;

  private final Reads reads;
  private final TableName name;
  private final String topic;
  private final ShapeTrack shapes;
  private @Nullable Scope stale;
  private boolean readsStale;
  private boolean swept;

  /** Whether a consumer may have rows of it. */
  private boolean sent = true;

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

  TrackedTable(TableProgress stored, Shape shape, Reads reads) {
    this.reads = reads;
    name = stored.table();
    topic = stored.topic();
    shapes = new ShapeTrack(shape, reads.config());
    stale = stored.stale();
    generation = stored.generation();
    status = stored.status();
    bookmark = stored.read();
    synced = stored.synced();
    restriction = stored.restriction();
    dropsChanges = Boolean.TRUE.equals(stored.paused());
    unannounced = Boolean.TRUE.equals(stored.unannounced());
  }

  static TrackedTable unread(SourceTable table, Reads reads, boolean sent, boolean renamed) {
    TrackedTable tracked =
        new TrackedTable(
            new TableProgress(
                table.name(),
                table.definition().topic(),
                table.selection().generation(),
                TableStatus.UNREAD,
                null,
                null,
                null,
                null,
                table.selection().generation() == 0 && !renamed,
                null),
            table.shape(),
            reads);
    tracked.sent = sent;
    return tracked;
  }

  /** Takes in what a look found. */
  void seen(SourceTable now, Look look) {
    SourceTable earlier = table;
    table = now;
    restriction = now.selection().restriction();
    dropsChanges = now.followsLog() && (dropsChanges || paused());
    unannounced &= now.selection().skipsFirstRead() && now.selection().generation() == 0;
    String problem = now.problem();
    if (problem == null) {
      judge(now, earlier, look);
    } else if (earlier == null || !problem.equals(earlier.problem())) {
      LOG.warn("Table {} waits. {}", name, problem);
      if (now.followsLog()) {
        shapes.restart(now.shape());
        needsRead(true, problem);
      } else {
        dropRead();
        notice = new Notice(name, topic, TableStatus.FAILED, problem);
      }
    }
    if (readableFrom == null) {
      readableFrom = look.position();
    }
  }

  private void judge(SourceTable now, @Nullable SourceTable earlier, Look look) {
    boolean mended = earlier != null && earlier.problem() != null;
    ShapeTrack.Verdict verdict = shapes.seen(now, look, finishes());
    if (verdict.stale() != null) {
      stale = verdict.stale().or(stale);
    }
    if (shapes.redefines()
        || shapes.cause().isPresent()
        || (readsStale && verdict.stale() != null)) {
      dropRead();
    }
    if (unannounced && !paused()) {
      shapes.restart(now.shape());
      stale = null;
      status = TableStatus.LOADED;
      notice = null;
    } else if (verdict.cause() != null || (mended && now.followsLog())) {
      shapes.restart(now.shape());
      needsRead(true, verdict.cause() == null ? QUEUED : verdict.cause() + " " + QUEUED);
    } else if (stale != null && !now.definition().numbers().containsAll(stale.columns())) {
      shapes.restart(now.shape());
      needsRead(true, "Its partitions have changed. " + QUEUED);
    } else if (generation != now.selection().generation()) {
      needsRead(status == TableStatus.INTERRUPTED, QUEUED);
    } else if (earlier == null || mended) {
      if (bookmark == null && status != TableStatus.LOADED) {
        needsRead(status == TableStatus.INTERRUPTED, "It is queued to be read.");
      } else if (bookmark != null && !paused()) {
        read = reads.resume(now, synced, bookmark);
        bookmark = null;
      }
      remind();
    }

    generation = now.selection().generation();
    planNextSync();
  }

  /** Loud: a sink may have missed the table's read, or be waiting for one that a dead run began. */
  void remind() {
    if (notice == null
        && read == null
        && retryMillis == 0
        && shapes.cause().isEmpty()
        && table != null
        && table.problem() == null
        && !unannounced
        && (status == TableStatus.LOADED || paused())) {
      notice = notice(TableStatus.LOADED, "");
    }
  }

  void gone(Look look) {
    table = null;
    dropRead();
    if (shapes.gone(look, finishes()).cause() != null) {
      needsRead(true, Notice.GONE);
    }
  }

  private boolean finishes() {
    return status == TableStatus.LOADED && restriction == null && !dropsChanges;
  }

  /** Whether it has yet to tell a sink, once in a run, which rows no partition holds. */
  boolean needsSweep() {
    return !swept
        && status == TableStatus.LOADED
        && !unannounced
        && table != null
        && table.followsLog()
        && table.catalog().partitioned()
        && !paused()
        && shapes.transition().isEmpty();
  }

  void sweep(OpenBatch batch) {
    swept = true;
    reads.sweep(requireNonNull(table), batch);
  }

  ShapeTrack shapes() {
    return shapes;
  }

  /** Ends a transition that the stream has passed. The batch must have nothing of the table. */
  void pass(OpenBatch batch) {
    Optional<String> cause = shapes.cause();
    boolean redefined = table != null && shapes.redefines();
    boolean resent =
        table != null
            && reads.config().resends(name)
            && new Alteration(shapes.passed(), table).changesColumns();
    Lsn until = shapes.transition().orElseThrow().until();
    shapes.pass();
    if (cause.isPresent()) {
      needsRead(
          true,
          table == null
              ? Notice.GONE
              : cause.get().equals(Notice.GONE) ? QUEUED : cause.get() + " " + QUEUED);
      readableFrom = until;
    } else if (redefined && status != TableStatus.INTERRUPTED) {
      status = resent ? TableStatus.UNREAD : status;
      TableDefinition definition = requireNonNull(table).definition();
      batch.define(definition);
      notice = notice(status, QUEUED).with(definition);
    }
  }

  /** The log showed that the table changed. Returns whether that calls for another look. */
  boolean doubt(Lsn position, String reason) {
    if (shapes.cause().isPresent()) {
      shapes.cutShort();
      return false;
    }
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

  /** Returns whether the change is to be sent. */
  boolean observe(Change change) {
    if (shapes.cause().isPresent()) {
      shapes.cutShort();
      return false;
    }
    if (read != null) {
      read.observe(change);
    }
    sent = true;
    return true;
  }

  /** Whether it has a read to start or to go on with. */
  boolean readable(Lsn position) {
    return dueMillis() <= reads.nowMillis()
        && !dropsChanges
        && !awaitsTransition()
        && readableFrom != null
        && !position.before(readableFrom);
  }

  /**
   * A read's shadow would take the earlier changes too, those of a partition that is gone among
   * them.
   */
  private boolean awaitsTransition() {
    return shapes.redefines()
        || shapes.cause().isPresent()
        || (read == null && stale != null && shapes.transition().isPresent());
  }

  /** When it next has a read to work on, as far as is known. */
  long dueMillis() {
    if (table == null || table.problem() != null || paused()) {
      return Schedule.NEVER;
    }
    return Math.max(
        retryMillis,
        read != null || status != TableStatus.LOADED || stale != null ? 0 : nextSyncMillis);
  }

  TableRead read() {
    if (read == null) {
      if (status != TableStatus.LOADED) {
        LOG.info("Reading {}", name);
      }
      SourceTable known = requireNonNull(table);
      readsStale = status == TableStatus.LOADED && stale != null;
      read =
          readsStale
              ? reads.start(known, requireNonNull(stale))
              : bookmark == null
                  ? reads.start(known, status == TableStatus.LOADED ? synced : null, sent)
                  : reads.resume(known, synced, bookmark);
      sent = true;
      swept = true;
      bookmark = null;
      retryMillis = 0;
    }
    return read;
  }

  void loaded() {
    if (status != TableStatus.LOADED) {
      LOG.info("Read {}", name);
    }
    stale = readsStale ? null : stale;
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
        && !needsSweep()
        && shapes.transition().isEmpty()
        && dueMillis() > reads.nowMillis()
        && !(unannounced && status == TableStatus.LOADED)
        && (paused() || !dropsChanges);
  }

  boolean forgettable() {
    return table == null && notice == null && shapes.transition().isEmpty();
  }

  TableName name() {
    return name;
  }

  TableProgress progress() {
    return new TableProgress(
        name,
        topic,
        generation,
        status,
        read == null ? bookmark : read.bookmark().orElse(null),
        synced,
        restriction,
        dropsChanges ? true : null,
        unannounced ? true : null,
        stale);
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
    stale = interrupted ? null : stale;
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
    readsStale = false;
    bookmark = null;
    if (read != null) {
      read.cancel();
      read = null;
    }
  }
}

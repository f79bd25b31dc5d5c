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
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table through a run: whether it needs a read, and what a sink has yet to be told about it.
 */
final class TrackedTable {
  private static final String QUEUED = Notice.QUEUED_AGAIN;
  private static final Logger LOG = LoggerFactory.getLogger(TrackedTable.class);

  private final Reads reads;
  private final TableName name;
  private final String topic;
  private final ShapeTrack shapes;
  private final ReadTrack reading;
  private final List<Long> storedPartitions;
  private int generation;
  private TableStatus status;

  private @Nullable Restriction restriction;
  private boolean unannounced;

  /**
   * It lasts until the run after the pause has caught up, since the paused run may have dropped
   * what comes again.
   */
  private boolean dropsChanges;

  private @Nullable SourceTable table;
  private @Nullable Notice notice;

  TrackedTable(TableProgress stored, Shape shape, Reads reads, boolean sent) {
    this.reads = reads;
    name = stored.table();
    topic = stored.topic();
    shapes = new ShapeTrack(shape, reads.config());
    reading = new ReadTrack(stored, reads, sent);
    storedPartitions = shape.leafOids();
    generation = stored.generation();
    status = stored.status();

    restriction = stored.restriction();
    dropsChanges = Boolean.TRUE.equals(stored.paused());
    unannounced = Boolean.TRUE.equals(stored.unannounced());
  }

  static TrackedTable unread(SourceTable table, Reads reads, boolean sent, boolean renamed) {
    return new TrackedTable(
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
        reads,
        sent);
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
        reading.drop();
        notice = new Notice(name, topic, TableStatus.FAILED, problem);
      }
    }
    reading.lookedAt(look.position());
  }

  private void judge(SourceTable now, @Nullable SourceTable earlier, Look look) {
    boolean mended = earlier != null && earlier.problem() != null;
    ShapeTrack.Verdict verdict = shapes.seen(now, look, finishes());
    Optional.ofNullable(verdict.stale()).ifPresent(reading::addStale);
    if (shapes.redefines() || shapes.cause().isPresent()) {
      reading.drop();
    }
    Scope stale = reading.stale();
    if (unannounced && !paused()) {
      shapes.restart(now.shape());
      reading.forgetStale();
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
      if (!reading.resumable() && status != TableStatus.LOADED) {
        needsRead(status == TableStatus.INTERRUPTED, Notice.QUEUED);
      } else if (reading.resumable() && !paused()) {
        reading.resume(now);
      }
      remind();
    }

    generation = now.selection().generation();
    reading.planNextSync(now);
  }

  /** Loud: a sink may have missed the table's read, or be waiting for one that a dead run began. */
  void remind() {
    if (notice == null
        && !reading.running()
        && !reading.retrying()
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
    reading.drop();
    if (shapes.gone(look, finishes()).cause() != null) {
      needsRead(true, Notice.GONE);
    }
  }

  private boolean finishes() {
    return status == TableStatus.LOADED && restriction == null && !dropsChanges;
  }

  /** Whether it has yet to tell a sink, once in a run, which rows no partition holds. */
  boolean needsSweep() {
    return !reading.swept()
        && status == TableStatus.LOADED
        && !unannounced
        && table != null
        && table.followsLog()
        && table.catalog().partitioned()
        && !paused()
        && shapes.transition().isEmpty();
  }

  void sweep(OpenBatch batch) {
    reading.sweep(requireNonNull(table), storedPartitions, batch);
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
      reading.lookedAt(until);
    } else if (redefined && status != TableStatus.INTERRUPTED) {
      status = resent ? TableStatus.UNREAD : status;
      TableDefinition definition = requireNonNull(table).definition();
      batch.define(definition);
      notice = notice(status, QUEUED).with(definition.id());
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
            && !reading.running()
            && !reading.resumable()
            && (dropsChanges || reading.retrying() || !reading.caughtUp(position));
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
    reading.observe(change);
    return true;
  }

  /** Whether it has a read to start or to go on with. */
  boolean readable(Lsn position) {
    return dueMillis() <= reads.nowMillis()
        && !dropsChanges
        && !awaitsTransition()
        && reading.caughtUp(position);
  }

  /**
   * A read's shadow would take the earlier changes too, those of a partition that is gone among
   * them.
   */
  private boolean awaitsTransition() {
    return shapes.redefines()
        || shapes.cause().isPresent()
        || (!reading.running() && reading.stale() != null && shapes.transition().isPresent());
  }

  /** When it next has a read to work on, as far as is known. */
  long dueMillis() {
    if (table == null || table.problem() != null || paused()) {
      return Schedule.NEVER;
    }
    return reading.dueMillis(status == TableStatus.LOADED);
  }

  TableRead read() {
    if (!reading.running() && status != TableStatus.LOADED) {
      LOG.info("Reading {}", name);
    }
    return reading.current(requireNonNull(table), status == TableStatus.LOADED);
  }

  void loaded() {
    if (status != TableStatus.LOADED) {
      LOG.info("Read {}", name);
    }
    reading.completed(requireNonNull(table));
    status = TableStatus.LOADED;
  }

  /** The read starts over after the next look. */
  void aborted(ReadAborted cause) {
    LOG.warn("The read of {} starts again: {}", name, cause.getMessage());
    reading.startOver();
  }

  /**
   * A failed sync, or a row that a filter or a mask fails on, holds up no other table. The read is
   * tried again.
   */
  void failed(SluiceException cause) {
    SourceTable failing = requireNonNull(table);
    if (failing.followsLog() && !(cause.badRow() && failing.restricted())) {
      throw cause;
    }
    LOG.warn("Table {} waits. {}", name, cause.reason());
    reading.failed(failing, cause.retriable());
    notice =
        new Notice(
            name, topic, TableStatus.FAILED, cause.reason() + ". The read will be tried again.");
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
        reading.bookmark(),
        reading.synced(),
        restriction,
        dropsChanges ? true : null,
        unannounced ? true : null,
        reading.stale());
  }

  private boolean paused() {
    return table != null && table.selection().paused();
  }

  private void needsRead(boolean interrupted, String reason) {
    reading.startOver();
    if (interrupted) {
      reading.forgetStale();
    }
    unannounced &= status != TableStatus.LOADED;
    status = interrupted ? TableStatus.INTERRUPTED : TableStatus.UNREAD;
    notice = notice(status, reason);
  }

  private Notice notice(TableStatus told, String reason) {
    if (!paused()) {
      return new Notice(name, topic, told, reason);
    }
    return told == TableStatus.INTERRUPTED
        ? new Notice(name, topic, told, Notice.PAUSED + ", and is read again afterwards.")
        : new Notice(name, topic, TableStatus.PAUSED, Notice.PAUSED + ".");
  }
}

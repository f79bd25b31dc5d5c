package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Scope;
import io.pgsluice.model.Change;
import io.pgsluice.model.Lsn;
import io.pgsluice.source.config.Schedule;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table's reads through a run: the one under way, where it can go on from, and when the next is
 * due.
 */
final class ReadTrack {
  /** After a failed sync, unless the schedule comes round sooner. */
  private static final long RETRY_MILLIS = 60_000;

  private static final long QUICK_RETRY_MILLIS = 5_000;

  private final Reads reads;
  private @Nullable TableRead read;
  private TableProgress.@Nullable Bookmark bookmark;
  private TableProgress.@Nullable Synced synced;
  private @Nullable Scope stale;
  private boolean readsStale;
  private boolean swept;

  /** Whether a consumer may have rows of the table. */
  private boolean sent;

  /** Null until the next look. */
  private @Nullable Lsn readableFrom;

  private long retryMillis;
  private long nextSyncMillis = Schedule.NEVER;

  ReadTrack(TableProgress stored, Reads reads, boolean sent) {
    this.reads = reads;
    this.sent = sent;
    bookmark = stored.read();
    synced = stored.synced();
    stale = stored.stale();
  }

  boolean running() {
    return read != null;
  }

  boolean resumable() {
    return bookmark != null;
  }

  boolean retrying() {
    return retryMillis != 0;
  }

  TableProgress.@Nullable Bookmark bookmark() {
    return read == null ? bookmark : read.bookmark().orElse(null);
  }

  TableProgress.@Nullable Synced synced() {
    return synced;
  }

  @Nullable Scope stale() {
    return stale;
  }

  void addStale(Scope more) {
    stale = more.or(stale);
    if (readsStale) {
      drop();
    }
  }

  void forgetStale() {
    stale = null;
  }

  void lookedAt(Lsn position) {
    readableFrom = readableFrom == null ? position : readableFrom;
  }

  boolean caughtUp(Lsn position) {
    return readableFrom != null && !position.before(readableFrom);
  }

  void observe(Change change) {
    sent = true;
    if (read != null) {
      read.observe(change);
    }
  }

  long dueMillis(boolean loaded) {
    return Math.max(retryMillis, read != null || !loaded || stale != null ? 0 : nextSyncMillis);
  }

  void resume(SourceTable table) {
    read = reads.resume(table, synced, requireNonNull(bookmark));
    bookmark = null;
  }

  /** The one under way, or else the next. */
  TableRead current(SourceTable table, boolean loaded) {
    if (read == null) {
      readsStale = loaded && stale != null;
      read =
          readsStale
              ? reads.start(table, requireNonNull(stale))
              : bookmark == null
                  ? reads.start(table, loaded ? synced : null, sent)
                  : reads.resume(table, synced, bookmark);
      sent = true;
      swept = true;
      bookmark = null;
      retryMillis = 0;
    }
    return read;
  }

  boolean swept() {
    return swept;
  }

  void sweep(SourceTable table, List<Long> stored, OpenBatch batch) {
    swept = true;
    reads.sweep(table, stored, batch);
  }

  void completed(SourceTable table) {
    stale = readsStale ? null : stale;
    synced = read instanceof SyncRead sync ? sync.outcome() : null;
    drop();
    planNextSync(table);
  }

  void planNextSync(SourceTable table) {
    nextSyncMillis =
        synced == null
            ? Schedule.NEVER
            : Math.min(
                reads.schedule(table).dueAfter(synced.slotMillis()), reads.askedFor(table, synced));
  }

  /** After a failure that may pass, it goes on from where it was. */
  void failed(SourceTable table, boolean passing) {
    TableProgress.Bookmark reached = passing && read != null ? bookmark() : null;
    drop();
    bookmark = reached;
    long now = reads.nowMillis();
    retryMillis =
        Math.min(
            now + (passing ? QUICK_RETRY_MILLIS : RETRY_MILLIS),
            table.followsLog() ? Schedule.NEVER : reads.schedule(table).dueAfter(now));
  }

  /** The next read begins anew, after the next look. */
  void startOver() {
    drop();
    readableFrom = null;
    retryMillis = 0;
  }

  void drop() {
    readsStale = false;
    bookmark = null;
    if (read != null) {
      read.cancel();
      read = null;
    }
  }
}

package io.pgsluice.source.slot;

import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;

/** Points of the log that the stream is sure to reach soon. */
public final class Watermark {
  private Watermark() {}

  /**
   * A point past every commit that is visible now. The stream ends at flushed WAL, so this may
   * flush.
   */
  public static Lsn now(Session session) {
    if (session.standby()) {
      return received(session);
    }
    return session
        .first(
            "select lsn::text from pg_current_wal_insert_lsn() lsn where lsn <="
                + " pg_current_wal_flush_lsn()",
            row -> Lsn.parse(row.getString(1)))
        .orElseGet(() -> fresh(session));
  }

  /**
   * A point that no stream has passed yet. On a primary it commits an empty logical message, and
   * touches no table.
   */
  public static Lsn fresh(Session session) {
    if (session.standby()) {
      return received(session);
    }
    return Lsn.parse(
        session.text(
            "select pg_logical_emit_message(true, 'pgsluice', ''::text)::text from"
                + " set_config('synchronous_commit', 'local', true)"));
  }

  /** A commit is visible a moment before it counts as replayed. */
  private static Lsn received(Session standby) {
    return Lsn.parse(
        standby.text("select greatest(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn())::text"));
  }
}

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
    return session
        .first(
            "select lsn::text from pg_current_wal_insert_lsn() lsn where lsn <="
                + " pg_current_wal_flush_lsn()",
            row -> Lsn.parse(row.getString(1)))
        .orElseGet(() -> fresh(session));
  }

  /**
   * A point that no stream has reached yet. It commits an empty logical message, and touches no
   * table.
   */
  public static Lsn fresh(Session session) {
    return Lsn.parse(
        session.text(
            "select pg_logical_emit_message(true, 'pgsluice', ''::text)::text from"
                + " set_config('synchronous_commit', 'local', true)"));
  }
}

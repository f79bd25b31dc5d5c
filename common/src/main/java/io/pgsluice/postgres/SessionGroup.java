package io.pgsluice.postgres;

import java.time.Duration;

/**
 * The sessions of one connector, across its tasks and workers. A frozen worker's backends keep
 * their locks, and no timeout of Postgres ends one that is inside a COPY, so its successors do.
 */
public record SessionGroup(String name) {
  /** Marks the session with a shared advisory lock, which nothing ever waits for. */
  public void join(Session session) {
    session.text("select pg_advisory_lock_shared(hashtext('pgsluice'), hashtext(?))::text", name);
  }

  /** Ends the members that have been waiting for their client this long, inside a transaction. */
  public void endSilent(Session session, Duration silence) {
    session.texts(
        """
        select pg_terminate_backend(pid)::text from pg_stat_activity
        where usename = session_user and datname = current_database() and wait_event_type = 'Client'
          and xact_start is not null and state_change <= now() - ? * interval '1 ms'
          and pid in (select pid from pg_locks where locktype = 'advisory' and objsubid = 2
            and classid = hashtext('pgsluice')::oid and objid = hashtext(?)::oid)\
        """,
        silence.toMillis(),
        name);
  }
}

package io.pgsluice.source.read;

import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.Session;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the primary's open transactions on a standby, where neither {@code pg_locks} nor a snapshot
 * lists them.
 */
final class StandbyTransactions {
  private final Session session;
  private Snapshot known;

  StandbyTransactions(Session session) {
    this.session = session;
    this.known =
        new Snapshot(
            Long.parseLong(session.text("select pg_snapshot_xmin(pg_current_snapshot())::text")),
            Set.of());
  }

  /**
   * Every later snapshot sees all that this one does. One that was taken between two equal answers
   * sees just that. Within a transaction with a snapshot of its own, the answer has that one's end.
   */
  Snapshot look() {
    long xmax = session.snapshot().xmax();
    known = new Snapshot(xmax, openBelow(xmax));
    return known;
  }

  /** Those too that began after the last one to end. */
  Writers writers() {
    Snapshot snapshot = look();
    long next =
        snapshot.xmax()
            + Long.parseLong(session.text("select age(?::text::xid8::xid)::text", snapshot.xmax()));
    return new Writers(
        openBelow(next).stream().map(String::valueOf).collect(Collectors.toSet()), snapshot);
  }

  private Set<Long> openBelow(long end) {
    return Set.copyOf(
        session.query(
            """
            select xid from (select unnest(?::int8[]) union all select generate_series(?::int8, ? - 1)) candidates (xid)
            where pg_xact_status(xid::text::xid8) = 'in progress'\
            """,
            row -> row.getLong(1),
            known.running().stream().mapToLong(Long::longValue).toArray(),
            known.xmax(),
            end));
  }
}

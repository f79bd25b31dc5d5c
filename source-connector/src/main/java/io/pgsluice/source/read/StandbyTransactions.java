package io.pgsluice.source.read;

import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the primary's open transactions on a standby, where neither {@code pg_locks} nor a snapshot
 * lists them. For any thread.
 */
final class StandbyTransactions {
  private static final String XMAX = "pg_snapshot_xmax(pg_current_snapshot())::text::int8";

  /** Any earlier answer spares asking again about the transactions that had ended by then. */
  private volatile @Nullable Snapshot known;

  /** Every later snapshot sees all that the answer does. */
  Snapshot look(Session session) {
    Snapshot now = Snapshot.parse(session.lines("select " + lookSql(XMAX)).get(0));
    known = now;
    return now;
  }

  /** Those too that began after the last one to end. */
  Writers writers(Session session) {
    Snapshot snapshot = look(session);
    Snapshot all =
        Snapshot.parse(
            session
                .lines(
                    "select "
                        + lookSql(XMAX + " + age(pg_snapshot_xmax(pg_current_snapshot())::xid)"))
                .get(0));
    return new Writers(
        all.running().stream().map(String::valueOf).collect(Collectors.toSet()), snapshot);
  }

  /**
   * Within a transaction that has done nothing yet: runs {@code beginSql}, and takes the
   * transaction's snapshot. That is known only if no transaction ended meanwhile, so the looks on
   * either side of it go in one message.
   */
  Optional<Snapshot> snapshot(Session session, String beginSql) {
    String look = lookSql(XMAX);
    session.execute(
        "select set_config('pgsluice.before', "
            + look
            + ", false); commit and chain; "
            + beginSql
            + "; select set_config('pgsluice.after', "
            + look
            + ", true)");
    return session.first(
        "select seen from current_setting('pgsluice.after') seen where seen ="
            + " current_setting('pgsluice.before')",
        row -> Snapshot.parse(row.getString(1)));
  }

  /** In the form of a snapshot's text. */
  private String lookSql(String endSql) {
    Snapshot earlier = known;
    return """
    (select concat('0:', xmax, ':', (
       select string_agg(xid::text, ',' order by xid)
       from (select unnest('{%s}'::int8[]) union all select generate_series(%s, xmax - 1)) candidates (xid)
       where pg_xact_status(xid::text::xid8) = 'in progress'))
     from (select %s) ending (xmax))\
    """
        .formatted(
            earlier == null ? "" : Sql.list(earlier.running(), String::valueOf),
            earlier == null
                ? "pg_snapshot_xmin(pg_current_snapshot())::text::int8"
                : earlier.xmax(),
            endSql);
  }
}

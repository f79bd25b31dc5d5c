package io.pgsluice.source.read;

import io.pgsluice.postgres.Session;
import io.pgsluice.source.table.Cursor;
import io.pgsluice.source.table.SourceTable;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Makes a {@link Survey}, with no right but SELECT. */
record Surveyor(Session session, SourceTable table) {
  /** Each chunk sorts all the rows that share its cursor value. */
  private static final int MOST_TIED_CHUNKS = 10;

  /** Those that are left go into the resume point. */
  private static final int FEW_TRANSACTIONS = 16;

  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Any role can see these columns. Autovacuum has no role. */
  private static final String OPEN =
      """
      select virtualxid from pg_locks join pg_stat_activity using (pid)
      where locktype = 'virtualxid' and granted and pid <> pg_backend_pid()
        and datname = current_database() and usesysid is not null\
      """;

  /** A transaction loses its virtual id when it is prepared. */
  private static final String BLIND =
      "select pg_is_in_recovery() or exists (select from pg_prepared_xacts where database ="
          + " current_database())";

  /**
   * A materialized view or a foreign table, also under a view or as a partition, gets its rows
   * after their writers have ended.
   */
  private static final String WRITTEN_ELSEWHERE =
      """
      with recursive used (oid) as (
        select ?::int8::oid
        union
        select next from used, lateral (
          select inhrelid from pg_inherits where inhparent = used.oid
          union all
          select refobjid from pg_rewrite r join pg_depend on classid = r.tableoid and objid = r.oid
          where ev_class = used.oid and refclassid = 'pg_class'::regclass) more (next))
      select true from used join pg_class using (oid) where relkind in ('m', 'f')\
      """;

  Survey survey(int chunkRows) {
    Cursor cursor = table.selection().cursor();
    if (cursor == null) {
      return new Survey(route(chunkRows), null, Set.of(), false, 0, 0);
    }
    // In this order: a transaction that is not listed began after the mark, or is visible to the
    // read.
    String mark =
        new TableAccess(session, table)
            .read(unused -> session.lines(new TableQueries(table).mark())).stream()
                .findAny()
                .orElse(null);
    Set<String> open = lasting();
    boolean blind =
        session.test(BLIND)
            || (cursor.lookback().amount() == 0
                && session.test(WRITTEN_ELSEWHERE, table.catalog().oid()));
    long oldestXid =
        Long.parseLong(session.text("select pg_snapshot_xmin(pg_current_snapshot())::text"));
    return new Survey(
        route(chunkRows),
        mark,
        open,
        blind,
        oldestXid,
        Long.parseLong(session.text("select " + TableQueries.SERVER_START + "::text")));
  }

  /**
   * Most end in a moment. Waiting for that at a first sync spares the second one a look at every
   * row.
   */
  private Set<String> lasting() {
    Set<String> open = new HashSet<>(session.texts(OPEN));
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    while (open.size() > (table.window() == null ? 0 : FEW_TRANSACTIONS)
        && System.nanoTime() < deadline) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
      open.retainAll(Set.copyOf(session.texts(OPEN)));
    }
    return open;
  }

  private Survey.Route route(int chunkRows) {
    TableQueries queries = new TableQueries(table);
    return new TableAccess(session, table)
        .read(
            unused -> {
              // Sorting is off on a lane, so a plan sorts only if no index gives the order.
              boolean ordered =
                  table.definition().keyed()
                      && session.lines("explain (format json) " + queries.lastKey()).stream()
                          .noneMatch(
                              plan ->
                                  plan.contains("\"Node Type\": \"Sort\"")
                                      || (table.window() == null
                                          && plan.contains("\"Node Type\": \"Incremental Sort\"")));
              session.execute("set local enable_sort = on");
              if (table.selection().declaredKey()
                  && !session.lines(queries.faultyKey()).isEmpty()) {
                throw table.faultyKey();
              }
              if (table.window() == null) {
                return ordered ? Survey.Route.CHUNKS : Survey.Route.ONE_QUERY;
              }
              Survey.Route route =
                  Survey.Route.valueOf(
                      session
                          .lines(queries.route(chunkRows, (long) MOST_TIED_CHUNKS * chunkRows))
                          .get(0));
              return route == Survey.Route.CHUNKS && !ordered ? Survey.Route.ONE_QUERY : route;
            });
  }
}

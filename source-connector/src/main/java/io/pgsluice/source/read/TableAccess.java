package io.pgsluice.source.read;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.Session;
import io.pgsluice.source.table.SourceTable;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Runs queries on a table that is locked, and known to be as it was described. */
record TableAccess(Session session, SourceTable table) {
  private static final Snapshot NO_SNAPSHOT = new Snapshot(0, Set.of());

  /** For a table that follows no log. */
  <T> T read(Function<Snapshot, T> work) {
    // LOCK needs SELECT on the whole table, and takes no materialized view.
    return session.transaction(
        () -> {
          session.execute(
              "set transaction read only; "
                  + table.searchPath()
                  + "; select from "
                  + table.catalog().fromSql()
                  + " limit 0; set local search_path = pg_catalog");
          return checked(NO_SNAPSHOT, work);
        });
  }

  /** Locks before taking the snapshot: an older snapshot would see a rewritten table as empty. */
  <T> T read(StandbyTransactions standby, Function<Snapshot, T> work) {
    if (!table.followsLog()) {
      return read(work);
    }
    String begin =
        "set transaction isolation level repeatable read, read only; lock "
            + table.catalog().fromSql()
            + " in access share mode";
    if (!session.standby()) {
      return session.transaction(
          () -> {
            session.execute(begin);
            return checked(session.snapshot(), work);
          });
    }
    Optional<T> result = Optional.empty();
    while (result.isEmpty()) {
      standby.look(session);
      result =
          session.transaction(
              () -> standby.snapshot(session, begin).map(snapshot -> checked(snapshot, work)));
    }
    return result.get();
  }

  private <T> T checked(Snapshot snapshot, Function<Snapshot, T> work) {
    if (Catalog.describe(session, table.catalog().oid()).stream().noneMatch(table::readsAs)) {
      throw new ReadAborted("its definition changed");
    }
    // A view or a filter may join.
    session.execute(
        "set local enable_hashjoin = on; set local enable_mergejoin = on; " + table.searchPath());
    return work.apply(snapshot);
  }
}

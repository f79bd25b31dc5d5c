package io.pgsluice.source.read;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.Session;
import io.pgsluice.source.table.SourceTable;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs queries on a table that is locked, and known to be as it was described. */
record TableAccess(Session session, SourceTable table) {
  /** A table that follows no log needs none. */
  static final Snapshot NO_SNAPSHOT = new Snapshot(0, Set.of());

  <T> T read(Function<Snapshot, T> work) {
    if (!table.followsLog()) {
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
    if (!session.standby()) {
      return inSnapshot(() -> checked(session.snapshot(), work));
    }
    StandbyTransactions open = new StandbyTransactions(session);
    Optional<T> result = Optional.empty();
    while (result.isEmpty()) {
      Snapshot before = open.look();
      result =
          inSnapshot(
              () ->
                  open.look().equals(before)
                      ? Optional.of(checked(before, work))
                      : Optional.empty());
    }
    return result.get();
  }

  /** Locks before taking the snapshot: an older snapshot would see a rewritten table as empty. */
  private <T> T inSnapshot(Supplier<T> work) {
    return session.transaction(
        () -> {
          session.execute(
              "set transaction isolation level repeatable read, read only; lock "
                  + table.catalog().fromSql()
                  + " in access share mode");
          return work.get();
        });
  }

  private <T> T checked(Snapshot snapshot, Function<Snapshot, T> work) {
    if (Catalog.describe(session, table.catalog().oid()).stream().noneMatch(table::hasSameRowsAs)) {
      throw new ReadAborted("its definition changed");
    }
    // A view or a filter may join.
    session.execute(
        "set local enable_hashjoin = on; set local enable_mergejoin = on; " + table.searchPath());
    return work.apply(snapshot);
  }
}

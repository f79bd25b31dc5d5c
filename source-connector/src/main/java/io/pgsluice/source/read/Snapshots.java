package io.pgsluice.source.read;

import io.pgsluice.model.Change;
import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.Session;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Asks the source what it can see. */
final class Snapshots {
  private Snapshots() {}

  static Snapshot current(Session session) {
    return Snapshot.parse(session.text("select pg_current_snapshot()::text"));
  }

  /** A commit can be streamed before it is visible, for long under synchronous replication. */
  static void awaitVisible(Session session, List<Change> changes) {
    while (true) {
      Snapshot snapshot = current(session);
      if (changes.stream().allMatch(change -> snapshot.sees(change.commit().xid()))) {
        return;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
  }
}

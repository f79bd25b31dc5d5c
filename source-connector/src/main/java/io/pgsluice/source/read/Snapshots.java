package io.pgsluice.source.read;

import io.pgsluice.model.Change;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import io.pgsluice.postgres.Session;
import io.pgsluice.model.Snapshot;
import java.util.concurrent.TimeUnit;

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

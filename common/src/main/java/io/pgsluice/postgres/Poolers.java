package io.pgsluice.postgres;

import io.pgsluice.failure.SluiceException;

/**
 * Refuses a pooler in transaction mode, before any setting is pinned: ours would be lost, and would
 * reach the pooler's other clients.
 */
final class Poolers {
  /** A busy pool can hand the same backend back by chance. */
  private static final int TRIALS = 8;

  private Poolers() {}

  static void refuseSharedBackends(Session session, Dsn dsn) {
    // A pooler greets its clients with a process id of its own making.
    if (session.backend() == session.driver().getBackendPID()) {
      return;
    }
    try (Session other = Session.openForProbe(dsn)) {
      for (int trial = 0; trial < TRIALS; trial++) {
        if (other.askBackend() == session.backend() || session.askBackend() != session.backend()) {
          throw SluiceException.fatal(
              dsn
                  + " is a pooler in transaction mode, which does not keep a session's settings."
                  + " Connect to Postgres directly, or use session mode.");
        }
      }
    }
  }
}

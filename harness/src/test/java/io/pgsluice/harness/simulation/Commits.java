package io.pgsluice.harness.simulation;

import io.pgsluice.failure.SluiceException;

/** What can go wrong on each side of a sink's commit. */
record Commits(Fate fate) {
  /** The task's worker dies. */
  static final class Crash extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  void before() {
    side(Fault.FAILED_COMMIT);
  }

  void after() {
    side(Fault.LOST_COMMIT_REPLY);
  }

  private void side(Fault lostConnection) {
    if (fate.strikes(Fault.SINK_CRASH, 80)) {
      throw new Crash();
    }
    if (fate.strikes(lostConnection, 25)) {
      throw SluiceException.retriable("The connection was lost");
    }
  }
}

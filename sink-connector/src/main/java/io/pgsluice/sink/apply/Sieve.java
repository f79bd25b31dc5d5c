package io.pgsluice.sink.apply;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;

/** Finds the rows that the target rejects by halving, and lets all others land in their order. */
record Sieve(Session session, Write write, Reject reject) {
  /** Writes the rows numbered from {@code from} up to, and without, {@code to}. */
  interface Write {
    void rows(long from, long to);
  }

  interface Reject {
    void row(long number, RuntimeException cause);
  }

  void sift(long from, long to) {
    try {
      session.inSavepoint(() -> write.rows(from, to));
    } catch (SluiceException | Diverged e) {
      // A keyless row that the table lacks may be one that it rejected before.
      if (e instanceof SluiceException failure && !failure.badRow()) {
        throw e;
      }
      if (to - from == 1) {
        reject.row(from, e);
      } else if (to > from) {
        sift(from, (from + to) / 2);
        sift((from + to) / 2, to);
      } else {
        throw e;
      }
    }
  }
}

package io.pgsluice.sink.ddl;

import static java.util.Objects.requireNonNull;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;

/**
 * Something keeps a change from being made for now. The message says what, and never holds a value.
 */
public final class Obstacle extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Obstacle(String reason) {
    super(reason, null, false, false);
  }

  public String reason() {
    return requireNonNull(getMessage());
  }

  /** Runs DDL, and undoes it if Postgres refuses it for something that a user can clear. */
  static void attempt(Session session, Runnable ddl) {
    try {
      session.inSavepoint(ddl);
    } catch (SluiceException e) {
      // A dependent object, the column limit, a lock, pending triggers, a missing right.
      if (!e.badRow()
          && !e.hasState(
              "0A000", "2BP01", "42P16", "42804", "42883", "54011", "55P03", "55006", "42501")) {
        throw e;
      }
      throw new Obstacle("Postgres refuses: " + e.reason() + ".");
    }
  }
}

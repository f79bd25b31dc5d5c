package io.pgsluice.sink.schema;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import java.util.Optional;

/** Something keeps an object from being mirrored for now. The message has the remedy. */
final class Impediment extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Impediment(String reason) {
    super(reason, null, false, false);
  }

  /**
   * Runs the work in a savepoint, and returns why it was undone. A failure that may pass, such as a
   * lock timeout, is the whole epoch's.
   */
  static Optional<String> attempt(Session session, Runnable work) {
    try {
      return session.savepoint(
          () -> {
            work.run();
            return Optional.empty();
          });
    } catch (Impediment e) {
      return Optional.ofNullable(e.getMessage());
    } catch (SluiceException e) {
      if (e.retriable()) {
        throw e;
      }
      return Optional.of(explain(e));
    }
  }

  static String explain(SluiceException refusal) {
    String reason = refusal.reason();
    String remedy =
        reason.contains("extension")
            ? "Install it on the target's server"
            : refusal.hasState("42704") && reason.contains("role")
                ? "Create the role, or set roles.capture on the source"
                : refusal.hasState("42601")
                    ? "The target may be too old for it; upgrade that, or create the object by hand"
                    : refusal.hasState("42501")
                        ? "Give the sink's role that right"
                        : refusal.hasState("2BP01")
                            ? "Drop those, which the source does not have"
                            : "Mend that, or leave it out with objects.exclude";
    return "Postgres refuses: " + reason + ". " + remedy + ". It is tried again.";
  }
}

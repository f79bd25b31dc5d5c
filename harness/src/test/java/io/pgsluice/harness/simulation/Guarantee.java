package io.pgsluice.harness.simulation;

import java.util.function.Supplier;

/** The promises that the simulation checks. */
enum Guarantee {
  ONCE,
  WHOLE,
  EXACT,
  LOUD,
  HARMLESS,
  BOUNDED,
  /** Recovery needs no person, unless data was destroyed. */
  RECOVERY;

  /** A promise was broken. */
  static final class Broken extends AssertionError {
    private static final long serialVersionUID = 1L;

    Broken(String message) {
      super(message);
    }
  }

  void require(boolean kept, Supplier<String> otherwise) {
    if (!kept) {
      throw new Broken(this + " is broken: " + otherwise.get());
    }
  }
}

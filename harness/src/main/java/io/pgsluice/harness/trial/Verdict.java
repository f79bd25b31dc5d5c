package io.pgsluice.harness.trial;

import java.util.function.BooleanSupplier;

/** Ends a trial with its outcome as the exit status. */
public final class Verdict {
  private Verdict() {}

  @SuppressWarnings("CatchAndPrintStackTrace") // It is the command's output.
  public static void exitWith(BooleanSupplier trial) {
    boolean passed = false;
    try {
      passed = trial.getAsBoolean();
    } catch (RuntimeException | AssertionError e) {
      e.printStackTrace();
    }
    System.out.println(passed ? "Passed." : "Failed. The workers' logs are in harness/target.");
    System.exit(passed ? 0 : 1);
  }

  public static void require(boolean condition, String failure) {
    if (!condition) {
      throw new AssertionError(failure);
    }
  }
}

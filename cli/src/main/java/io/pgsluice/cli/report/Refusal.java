package io.pgsluice.cli.report;

import static java.util.Objects.requireNonNull;

/** Ends a command with a message for the user, which names the cause and the remedy. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private final Exit exit;

  private Refusal(Exit exit, String message) {
    super(message);
    this.exit = exit;
  }

  /** The pipeline is not as the command needs it. */
  public static Refusal found(String message) {
    return new Refusal(Exit.FOUND, message);
  }

  public static Refusal badInput(String message) {
    return new Refusal(Exit.BAD_INPUT, message);
  }

  public static Refusal unanswered(String message) {
    return new Refusal(Exit.UNANSWERED, message);
  }

  public Exit exit() {
    return exit;
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}

package io.pgsluice.cli.report;

/** How a command ends. */
public enum Exit {
  DONE(0),
  FOUND(1),
  BAD_INPUT(2),
  UNANSWERED(3);

  private final int code;

  Exit(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  public static Exit unless(boolean allIsWell) {
    return allIsWell ? DONE : FOUND;
  }

  /** The one that says most. */
  public Exit or(Exit other) {
    return code >= other.code ? this : other;
  }
}

package io.pgsluice.failure;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A failure whose message names the cause and the remedy, and never holds a row value. */
public final class SluiceException extends RuntimeException {
  /** A remedy that the command line knows by these words, since Connect passes on only text. */
  public static final String RESET_SOURCE = "reset the source's offsets";

  private static final long serialVersionUID = 1L;

  /** What is done about a failure. */
  enum Kind {
    RETRY,
    BAD_ROW,
    FATAL
  }

  private final Kind kind;
  private final String sqlState;

  SluiceException(String message, Kind kind, String sqlState, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
    this.sqlState = sqlState;
  }

  public static SluiceException fatal(String message) {
    return new SluiceException(message, Kind.FATAL, "", null);
  }

  /** For what one row holds. */
  public static SluiceException ofRow(String message) {
    return new SluiceException(message, Kind.BAD_ROW, "", null);
  }

  public static SluiceException retriable(String message) {
    return new SluiceException(message, Kind.RETRY, "", null);
  }

  public boolean retriable() {
    return kind == Kind.RETRY;
  }

  /** Whether Postgres refused a row for what it holds, so that other rows may still pass. */
  public boolean badRow() {
    return kind == Kind.BAD_ROW;
  }

  /** Whether a value does not fit a type, as against a constraint. */
  public boolean badValue() {
    return sqlState.startsWith("22") || hasState("42804");
  }

  public boolean hasState(String... states) {
    return Arrays.asList(states).contains(sqlState);
  }

  /** Whether the server gave no answer at all, not even a refusal. */
  public boolean unreachable() {
    return hasState("08001", "08006");
  }

  public boolean lockTimedOut() {
    return hasState("55P03");
  }

  /** Whether the statement met a table, column, type, function or right that is gone. */
  public boolean catalogMoved() {
    return hasState("42P01", "42703", "42704", "42883", "42501", "3F000")
        || (hasState("XX000")
            && (reason().contains("cache lookup failed")
                || reason().contains("could not open relation")));
  }

  public String reason() {
    return requireNonNull(getMessage());
  }

  /** The same failure, led by what was being done. */
  public SluiceException during(String activity) {
    return new SluiceException(activity + ": " + getMessage(), kind, sqlState, this);
  }
}

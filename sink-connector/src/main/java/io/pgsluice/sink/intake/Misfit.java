package io.pgsluice.sink.intake;

/** A foreign record has no exact form as a row. The message never holds a value. */
final class Misfit extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Misfit(String reason) {
    super(reason, null, false, false);
  }
}

package io.pgsluice.source.read;

/**
 * A read cannot go on, since its table changed or another session needs it. It starts again later.
 */
public final class ReadAborted extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ReadAborted(String reason) {
    super(reason);
  }
}

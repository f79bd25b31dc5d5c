package io.pgsluice.sink.apply;

import io.pgsluice.model.TableName;

/** A target table cannot be trusted until it is read again. */
public final class Diverged extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Diverged(TableName source, String cause) {
    super(cause + " " + remedy(source));
  }

  public static String remedy(TableName source) {
    return "To read it again, raise table." + source + ".read.generation on the source.";
  }
}

package io.pgsluice.model;

import io.pgsluice.failure.SluiceException;

/** What happened to a row, with the code that records and the stage carry. */
public enum Op {
  READ("r"),
  CREATE("c"),
  UPDATE("u"),
  DELETE("d"),
  TRUNCATE("t");

  private final String code;

  Op(String code) {
    this.code = code;
  }

  public String code() {
    return code;
  }

  public static Op of(char code) {
    return switch (code) {
      case 'r' -> READ;
      case 'c' -> CREATE;
      case 'u' -> UPDATE;
      case 'd' -> DELETE;
      case 't' -> TRUNCATE;
      default ->
          throw SluiceException.fatal("A record has an operation that pgsluice never writes");
    };
  }
}

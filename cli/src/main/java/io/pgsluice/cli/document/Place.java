package io.pgsluice.cli.document;

/** A line of a file. */
public record Place(String file, int line) {
  @Override
  public String toString() {
    return file + ":" + line;
  }
}

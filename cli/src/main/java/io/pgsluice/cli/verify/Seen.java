package io.pgsluice.cli.verify;

import java.util.List;

/**
 * The rows that one table has under one key.
 *
 * @param version changes with each write, even one that puts the same values back
 */
record Seen(List<String> cells, long rows, String hash, String version) {
  static final Seen NOTHING = new Seen(List.of(), 0, "", "");

  boolean sameRows(Seen other) {
    return rows == other.rows && hash.equals(other.hash);
  }
}

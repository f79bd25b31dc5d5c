package io.pgsluice.sink.apply;

import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.TargetTable;

/**
 * Empties a table with row operations: TRUNCATE would show it empty to readers with older
 * snapshots.
 */
final class Truncation {
  private Truncation() {}

  static void apply(Session session, TargetTable table, boolean soft, long sequence) {
    session.execute(
        table.deleteSql(soft, Long.toString(sequence))
            + "(select) nothing"
            + (soft ? " where not t._sluice_deleted" : ""));
  }
}

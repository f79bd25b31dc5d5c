package io.pgsluice.sink.apply;

import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Row;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.TargetTable;

/** Adds rows with COPY. */
final class Appender {
  private static final int FLUSH_BYTES = 4 << 20;

  private final Session session;
  private final TargetTable table;
  private final ByteSink lines = new ByteSink();

  Appender(Session session, TargetTable table) {
    this.session = session;
    this.table = table;
  }

  void add(Row row, long sequence) {
    row.putLine(lines.put(Long.toString(sequence)).put('\t').put('f').put('\t'));
    endLine();
  }

  /** A keyless row. */
  void add(Row row, long sequence, boolean deleted, String hash) {
    lines.put(Long.toString(sequence)).put('\t').put(deleted ? 't' : 'f').put('\t').put(hash);
    if (row.size() > 0) {
      row.putLine(lines.put('\t'));
    }
    endLine();
  }

  void flush() {
    if (lines.size() > 0) {
      session.copyIn(
          "copy " + table.sql() + " (" + String.join(", ", table.allColumns()) + ") from stdin",
          lines);
      lines.clear();
    }
  }

  private void endLine() {
    if (lines.put('\n').size() >= FLUSH_BYTES) {
      flush();
    }
  }
}

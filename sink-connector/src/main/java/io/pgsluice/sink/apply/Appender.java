package io.pgsluice.sink.apply;

import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Row;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.CopyBlocks;
import io.pgsluice.sink.layout.TargetTable;

/** Adds rows with COPY. */
final class Appender {
  private static final int FLUSH_BYTES = 4 << 20;
  private static final int BOOKKEEPING_BYTES = 128;

  private final Session session;
  private final TargetTable table;
  private final CopyBlocks blocks = new CopyBlocks();

  Appender(Session session, TargetTable table) {
    this.session = session;
    this.table = table;
  }

  /** {@code more} are the values of the table's other bookkeeping columns, as COPY text. */
  void add(Row row, long sequence, boolean deleted, String... more) {
    ByteSink line = room(row).put(Long.toString(sequence)).put('\t').put(deleted ? 't' : 'f');
    for (String value : more) {
      line.put('\t').put(value);
    }
    (row.size() > 0 ? row.putLine(line.put('\t')) : line).put('\n');
  }

  void flush() {
    blocks.copyTo(session, table.sql(), String.join(", ", table.allColumns()));
  }

  private ByteSink room(Row row) {
    if (blocks.bytes() >= FLUSH_BYTES) {
      flush();
    }
    return blocks.room(BOOKKEEPING_BYTES + row.lineLength());
  }
}

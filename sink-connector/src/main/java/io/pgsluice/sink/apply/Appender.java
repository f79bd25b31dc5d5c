package io.pgsluice.sink.apply;

import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Row;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.TargetTable;
import java.util.ArrayList;
import java.util.List;

/** Adds rows with COPY. */
final class Appender {
  /** An array of half a MiB would start a collection of a small heap. */
  private static final int BLOCK_BYTES = 128 << 10;

  private static final int FLUSH_BYTES = 4 << 20;
  private static final int BOOKKEEPING_BYTES = 128;

  private final Session session;
  private final TargetTable table;
  private final List<ByteSink> blocks = new ArrayList<>();

  private long bytes;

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
    if (!blocks.isEmpty()) {
      session.copyIn(
          "copy " + table.sql() + " (" + String.join(", ", table.allColumns()) + ") from stdin",
          blocks);
      blocks.clear();
      bytes = 0;
    }
  }

  private ByteSink room(Row row) {
    int length = BOOKKEEPING_BYTES + row.lineLength();
    if (bytes >= FLUSH_BYTES) {
      flush();
    }
    ByteSink block = blocks.isEmpty() ? null : blocks.get(blocks.size() - 1);
    if (block == null || block.size() + length > block.array().length) {
      block = new ByteSink((int) Math.max(length, Math.min(BLOCK_BYTES, bytes)));
      blocks.add(block);
    }
    bytes += length;
    return block;
  }
}

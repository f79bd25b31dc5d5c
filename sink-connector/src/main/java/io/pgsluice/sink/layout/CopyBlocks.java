package io.pgsluice.sink.layout;

import io.pgsluice.model.ByteSink;
import io.pgsluice.postgres.Session;
import java.util.ArrayList;
import java.util.List;

/** The lines of one COPY, in arrays that are never copied to grow. */
public final class CopyBlocks {
  /** An array of half a MiB would start a collection of a small heap. */
  private static final int BLOCK_BYTES = 128 << 10;

  private final List<ByteSink> blocks = new ArrayList<>();
  private long bytes;

  /** Where to put a line of at most this length. */
  public ByteSink room(int length) {
    ByteSink block = blocks.isEmpty() ? null : blocks.get(blocks.size() - 1);
    if (block == null || block.size() + length > block.array().length) {
      block = new ByteSink((int) Math.max(length, Math.min(BLOCK_BYTES, bytes)));
      blocks.add(block);
    }
    bytes += length;
    return block;
  }

  public long bytes() {
    return bytes;
  }

  /** Leaves it empty. */
  public void copyTo(Session session, String tableSql, String columnsSql) {
    if (!blocks.isEmpty()) {
      session.copyIn("copy " + tableSql + " (" + columnsSql + ") from stdin", blocks);
      blocks.clear();
      bytes = 0;
    }
  }
}

package io.pgsluice.sink.stage;

import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.ByteSink;
import io.pgsluice.postgres.CopyText;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One record within a segment's payload: its sequence, offset, operation, LSN and xid, then the new
 * row and the old as COPY text, then the unchanged columns. Rows are parsed only when asked for.
 */
public final class Entry {
  private static final int ABSENT = -1;

  private final TableDefinition definition;
  private final Segment segment;
  private final byte[] payload;
  private final long sequence;
  private final long offset;
  private final byte op;
  private final Commit commit;
  private final int afterStart;
  private final int afterLength;
  private final int beforeStart;
  private final int beforeLength;
  private final int unchangedStart;
  private final int unchangedLength;

  /** Reads the entry at the buffer's position, and moves past it. */
  @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole payload.
  Entry(Segment segment, TableDefinition definition, ByteBuffer buffer) {
    this.segment = segment;
    this.definition = definition;
    payload = buffer.array();
    sequence = buffer.getLong();
    offset = buffer.getLong();
    op = buffer.get();
    commit = new Commit(new Lsn(buffer.getLong()), Integer.toUnsignedLong(buffer.getInt()), 0);
    afterLength = buffer.getInt();
    afterStart = skip(buffer, afterLength);
    beforeLength = buffer.getInt();
    beforeStart = skip(buffer, beforeLength);
    unchangedLength = buffer.getInt();
    unchangedStart = skip(buffer, unchangedLength);
  }

  /** An empty change is a record that counts but changes nothing. */
  static void write(long sequence, long offset, Optional<Change> decoded, ByteSink out) {
    out.putLong(sequence).putLong(offset);
    if (decoded.isEmpty()) {
      out.put('\0').putLong(0).putInt(0).putInt(ABSENT).putInt(ABSENT).putInt(ABSENT);
      return;
    }
    Change change = decoded.get();
    out.put(change.op().code().charAt(0))
        .putLong(change.commit().lsn().value())
        .putInt((int) change.commit().xid());
    writeRow(change.after(), out);
    boolean keyIsEnough = change.before() != null && change.definition().keyed();
    writeRow(keyIsEnough ? change.definition().rowOf(change.oldKey()) : change.before(), out);
    if (change.after() != null && change.newRow().partial()) {
      byte[] unchanged = change.newRow().unchangedColumns().toByteArray();
      out.putSized(unchanged, unchanged.length);
    } else {
      out.putInt(ABSENT);
    }
  }

  public TableDefinition definition() {
    return definition;
  }

  public long sequence() {
    return sequence;
  }

  public Segment segment() {
    return segment;
  }

  public long offset() {
    return offset;
  }

  /** About how large its rows are. */
  public int bytes() {
    return unchangedStart - afterStart;
  }

  public boolean inert() {
    return op == 0;
  }

  public Op op() {
    return Op.of((char) op);
  }

  public Commit commit() {
    return commit;
  }

  public Change change() {
    Row after = null;
    if (afterLength != ABSENT) {
      BitSet unchanged =
          unchangedLength == ABSENT
              ? new BitSet(0)
              : BitSet.valueOf(ByteBuffer.wrap(payload, unchangedStart, unchangedLength));
      after = Row.of(cells(afterStart, afterLength), unchanged);
    }
    return new Change(
        definition,
        op(),
        beforeLength == ABSENT ? null : Row.of(cells(beforeStart, beforeLength)),
        after,
        commit);
  }

  /** Appends the new row as COPY text. */
  public void copyNewRow(ByteSink out) {
    out.put(payload, afterStart, afterLength);
  }

  private @Nullable String[] cells(int start, int length) {
    return CopyText.parseCells(payload, start, start + length, definition.columns().size());
  }

  private static void writeRow(@Nullable Row row, ByteSink out) {
    int lengthAt = out.size();
    out.putInt(ABSENT);
    if (row != null) {
      CopyText.write(row, out);
      out.setInt(lengthAt, out.size() - lengthAt - Integer.BYTES);
    }
  }

  private static int skip(ByteBuffer buffer, int length) {
    int start = buffer.position();
    buffer.position(start + Math.max(length, 0));
    return start;
  }
}

package io.pgsluice.wire;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import java.nio.ByteBuffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * One change, as frames and the stage hold it. Its rows stay COPY text.
 *
 * <p>It is the operation's code, a byte of flags, and the sequence; the commit's LSN and xid,
 * unless it is a read; then those of these that the flags name: how far its record's offset lies
 * past the first, the new row, the old row, and the set of unchanged columns. The code 0 is for a
 * change that counts and changes nothing.
 */
public final class PackedChange {
  private static final int OFFSET = 1;
  private static final int AFTER = 2;
  private static final int BEFORE = 4;
  private static final int UNCHANGED = 8;
  private static final int ABSENT = -1;
  private static final Commit NO_COMMIT = new Commit(Lsn.ZERO, 0, 0);

  private final byte[] bytes;
  private final @Nullable Op op;
  private final long sequence;
  private final Commit commit;
  private final int offset;
  private final int afterAt;
  private final int beforeAt;
  private final int unchangedAt;

  /**
   * Reads the change at the buffer's position, and moves past it. The buffer must wrap an array
   * from its start.
   */
  @SuppressWarnings("ByteBufferBackingArray") // As above.
  public PackedChange(ByteBuffer buffer) {

    bytes = buffer.array();
    byte code = buffer.get();
    int flags = buffer.get();
    op = code == 0 ? null : Op.of((char) code);
    sequence = buffer.getLong();
    commit =
        op == null || op == Op.READ
            ? NO_COMMIT
            : new Commit(new Lsn(buffer.getLong()), Integer.toUnsignedLong(buffer.getInt()), 0);
    offset = (flags & OFFSET) == 0 ? 0 : buffer.getInt();
    afterAt = skip(buffer, flags & AFTER);
    beforeAt = skip(buffer, flags & BEFORE);
    unchangedAt = skip(buffer, flags & UNCHANGED);

    if (sequence < 0 || !fits(op, flags & ~OFFSET)) {
      throw Frame.damaged();
    }
  }

  public static void writeInert(long sequence, ByteSink out) {
    out.putByte(0).putByte(0).putLong(sequence);
  }

  /** Takes fewer bytes than the change weighs. */
  public static void write(Change change, long sequence, int offset, ByteSink out) {
    Row after = change.after();
    Row before = change.before();
    boolean partial = after != null && after.partial();
    out.put(change.op().code().charAt(0))
        .putByte(
            (offset == 0 ? 0 : OFFSET)
                | (after == null ? 0 : AFTER)
                | (before == null ? 0 : BEFORE)
                | (partial ? UNCHANGED : 0))
        .putLong(sequence);
    if (change.op() != Op.READ) {
      out.putLong(change.commit().lsn().value()).putInt((int) change.commit().xid());
    }
    if (offset != 0) {
      out.putInt(offset);
    }
    if (after != null) {
      // A value that was fetched for an unchanged cell is of no use to a sink.
      write(partial ? after.only(column -> !after.unchanged(column)) : after, out);
    }
    if (before != null) {
      write(
          change.definition().keyed() ? before.only(change.definition().key()::contains) : before,
          out);
    }
    if (after != null && partial) {
      byte[] unchanged = after.unchangedColumns().toByteArray();
      out.putSized(unchanged, 0, unchanged.length);
    }
  }

  public long sequence() {
    return sequence;
  }

  public int offset() {
    return offset;
  }

  /** The array that it and its rows lie in. */
  public byte[] holder() {
    return bytes;
  }

  public boolean inert() {
    return op == null;
  }

  public Op op() {
    return requireNonNull(op);
  }

  public Commit commit() {
    return commit;
  }

  public Change change(TableDefinition definition) {
    Row after = row(afterAt, definition);
    if (after != null && unchangedAt != ABSENT) {
      after =
          after.withUnchanged(
              BitSet.valueOf(ByteBuffer.wrap(bytes, unchangedAt, size(unchangedAt))));
    }
    return new Change(definition, op(), row(beforeAt, definition), after, commit);
  }

  private @Nullable Row row(int at, TableDefinition definition) {
    return at == ABSENT ? null : Row.ofLine(bytes, at, at + size(at), definition.columns().size());
  }

  private int size(int at) {
    return ByteBuffer.wrap(bytes).getInt(at - Integer.BYTES);
  }

  private static void write(Row row, ByteSink out) {
    row.putLine(out.putInt(row.lineLength()));
  }

  private static boolean fits(@Nullable Op op, int parts) {
    if (op == null) {
      return parts == 0;
    }
    return switch (op) {
      case READ, CREATE -> (parts & ~UNCHANGED) == AFTER;
      case UPDATE -> (parts & ~(BEFORE | UNCHANGED)) == AFTER;
      case DELETE -> parts == BEFORE;
      case TRUNCATE -> parts == 0;
    };
  }

  /** Returns where the part's bytes start. */
  private static int skip(ByteBuffer buffer, int flag) {
    return flag == 0 ? ABSENT : Frame.skipSized(buffer);
  }
}

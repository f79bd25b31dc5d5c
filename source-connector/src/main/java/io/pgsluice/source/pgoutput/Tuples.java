package io.pgsluice.source.pgoutput;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.RowBuilder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes the rows of an insert, an update or a delete. */
final class Tuples {
  private Tuples() {}

  static Change change(Op op, ByteBuffer message, Binding binding, Commit commit)
      throws CharacterCodingException {
    Row before = null;
    byte part = message.get();
    boolean wholeOld = part == 'O';
    if (op != Op.CREATE && (part == 'K' || part == 'O')) {
      before = tuple(message, binding, null);
      part = op == Op.DELETE ? 0 : message.get();
    }
    if (op == Op.DELETE ? before == null : part != 'N') {
      throw damaged();
    }
    Row after = op == Op.DELETE ? null : tuple(message, binding, before);
    if (message.hasRemaining()) {
      throw damaged();
    }
    return new Change(
        binding.definition(),
        op,
        before == null ? null : binding.arrange(before, wholeOld),
        after == null ? null : binding.arrange(after, true),
        commit);
  }

  /** A valid log can fail this: it may be older than the key, or a partition may have another. */
  static boolean identifiesItsRow(Change change) {
    Row before = change.before();
    Row after = change.after();
    List<Integer> key = change.definition().key();
    for (int i = 0; i < key.size(); i++) {
      int column = key.get(i);
      if ((before != null && before.isNull(column)) || (after != null && after.isNull(column))) {
        return false;
      }
    }
    if (before != null) {
      return !before.partial();
    }
    return change.op() == Op.CREATE ? !change.newRow().partial() : !key.isEmpty();
  }

  private static Row tuple(ByteBuffer message, Binding binding, @Nullable Row old)
      throws CharacterCodingException {
    if (message.getShort() != binding.positions().size()) {
      throw damaged();
    }
    int columns = binding.width();
    RowBuilder row = new RowBuilder(message.remaining() + 2 * columns);
    BitSet unchanged = null;
    for (int position : binding.positions()) {
      addNulls(row, position);
      byte kind = message.get();
      if (binding.unwanted().get(position)) {
        skip(message, kind == 't' ? message.getInt() : 0);
        kind = 'n';
      }
      switch (kind) {
        case 'n' -> row.add(null);
        case 't' -> {
          int start = skip(message, message.getInt());
          if (!row.add(message.array(), start, message.arrayOffset() + message.position())) {
            throw new CharacterCodingException();
          }
        }
        case 'u' -> {
          // An out-of-line value is never null, so a null in the old row only means that it is not
          // there.
          if (old != null && !old.isNull(position)) {
            row.add(old, position);
          } else {
            row.add(null);
            unchanged = unchanged == null ? new BitSet() : unchanged;
            unchanged.set(position);
          }
        }
        default -> throw damaged();
      }
    }
    addNulls(row, columns);
    return unchanged == null ? row.build() : row.build().withUnchanged(unchanged);
  }

  /** For the generated columns that the log leaves out. */
  private static void addNulls(RowBuilder row, int upTo) {
    while (row.size() < upTo) {
      row.add(null);
    }
  }

  /** Returns where the bytes start in the message's array. */
  private static int skip(ByteBuffer message, int length) {
    if (length < 0 || length > message.remaining()) {
      throw damaged();
    }
    int start = message.arrayOffset() + message.position();
    message.position(message.position() + length);
    return start;
  }

  static SluiceException damaged() {
    return SluiceException.fatal(
        "The replication stream holds a message that is not valid pgoutput. Restart the task to"
            + " read it again");
  }
}

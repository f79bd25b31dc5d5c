package io.pgsluice.postgres;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Row;
import io.pgsluice.type.BuiltinTypes;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PGBinaryObject;
import org.postgresql.util.PGobject;

/** A {@code text[]} parameter in Postgres' binary form, filled with no strings in between. */
public final class TextArray extends PGobject implements PGBinaryObject {
  private static final long serialVersionUID = 1L;
  private static final int NULL_LENGTH = -1;

  private final transient ByteSink bytes;

  /** Exactly this many elements must be added. */
  public TextArray(int length) {
    type = "_text";
    // One dimension, maybe nulls, the elements' type, the length and the lower bound.
    bytes =
        new ByteSink(16 * length + 32)
            .putInt(1)
            .putInt(1)
            .putInt(BuiltinTypes.TEXT)
            .putInt(length)
            .putInt(1);
  }

  public void add(@Nullable String text) {
    if (text == null) {
      bytes.putInt(NULL_LENGTH);
    } else {
      bytes.putSized(text);
    }
  }

  public void add(Row row, int column) {
    int at = bytes.size();
    bytes.putInt(NULL_LENGTH);
    if (!row.isNull(column)) {
      row.putCell(column, bytes);
      bytes.setInt(at, bytes.size() - at - Integer.BYTES);
    }
  }

  @Override
  public int lengthInBytes() {
    return bytes.size();
  }

  @Override
  public void toBytes(byte[] target, int offset) {
    System.arraycopy(bytes.array(), 0, target, offset, bytes.size());
  }

  @Override
  public void setByteValue(byte[] value, int offset) {
    throw new UnsupportedOperationException("It is only sent");
  }

  @Override
  public String getValue() {
    throw SluiceException.fatal(
        "The driver may not send arrays in binary. Remove its binaryTransfer parameters from the"
            + " dsn");
  }
}

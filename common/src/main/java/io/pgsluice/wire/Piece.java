package io.pgsluice.wire;

import io.pgsluice.model.ByteSink;
import java.nio.ByteBuffer;

/**
 * Part of a packed change that is too large for one frame. It stands where a change would: the code
 * {@code p}, the change's sequence and length, where the part starts in it, and the part.
 */
public record Piece(long sequence, int total, int position, ByteBuffer part) {
  private static final char CODE = 'p';

  public static boolean startsAt(ByteBuffer buffer) {
    return buffer.get(buffer.position()) == CODE;
  }

  /** Moves past it. */
  public static Piece read(ByteBuffer buffer) {
    buffer.get();
    long sequence = buffer.getLong();
    int total = buffer.getInt();
    int position = buffer.getInt();
    int start = Frame.skipSized(buffer);
    int length = buffer.position() - start;
    if (sequence < 0 || position < 0 || length == 0 || (long) position + length > total) {
      throw Frame.damaged();
    }
    return new Piece(sequence, total, position, buffer.slice(start, length));
  }

  public static void write(long sequence, ByteSink change, int position, int length, ByteSink out) {
    out.put(CODE)
        .putLong(sequence)
        .putInt(change.size())
        .putInt(position)
        .putSized(change.array(), position, length);
  }
}

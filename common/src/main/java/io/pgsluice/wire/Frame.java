package io.pgsluice.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.ByteSink;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * A packed record: changes of one definition and batch. It is {@code PGSL}, a byte for the version,
 * a CRC-32C of the rest, the prefix, the first change's stamp, and then {@link PackedChange}s or a
 * {@link Piece}.
 */
public record Frame(String prefix, Stamp stamp, ByteBuffer changes) {
  private static final byte[] MAGIC = "PGSL".getBytes(UTF_8);
  private static final int VERSION = 1;
  private static final int CHECKSUM_AT = MAGIC.length + 1;
  private static final int CHECKED_FROM = CHECKSUM_AT + Integer.BYTES;

  public static boolean marks(byte[] value) {
    return value.length >= MAGIC.length
        && Arrays.equals(value, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
  }

  /** Puts the header into an empty sink. The changes follow, and then {@link #seal}. */
  public static ByteSink begin(String prefix, Stamp first, ByteSink out) {
    return out.put(MAGIC).putByte(VERSION).putInt(0).putSized(prefix).putSized(first.text());
  }

  public static byte[] seal(ByteSink frame) {
    frame.setInt(CHECKSUM_AT, checksum(frame.array(), frame.size()));
    return frame.toArray();
  }

  /** Takes a value that {@link #marks} accepts. */
  public static Frame read(byte[] value) {
    ByteBuffer buffer = ByteBuffer.wrap(value).position(MAGIC.length);
    try {
      int version = Byte.toUnsignedInt(buffer.get());
      if (version != VERSION) {
        throw SluiceException.fatal(
            "A packed record has version "
                + version
                + ", which only a later pgsluice knows. Upgrade the sink");
      }
      if (buffer.getInt() != checksum(value, value.length)) {
        throw damaged();
      }
      String prefix = text(value, buffer);
      Stamp stamp = Stamp.parse(text(value, buffer));
      ByteBuffer changes = buffer.duplicate();
      // Here, so that the error can name the record.
      long last = stamp.sequence() - 1;
      do {
        long sequence =
            Piece.startsAt(buffer)
                ? Piece.read(buffer).sequence()
                : new PackedChange(buffer).sequence();
        if (sequence <= last) {
          throw damaged();
        }
        last = sequence;
      } while (buffer.hasRemaining());
      return new Frame(prefix, stamp, changes);
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw damaged();
    }
  }

  /** Moves past a length and that many bytes, and returns where those start. */
  static int skipSized(ByteBuffer buffer) {
    int length = buffer.getInt();
    if (length < 0 || length > buffer.remaining()) {
      throw damaged();
    }
    int start = buffer.position();
    buffer.position(start + length);
    return start;
  }

  static SluiceException damaged() {
    return SluiceException.fatal(
        "A packed record is damaged. Remove whatever changes records on their way, move the sink's"
            + " offset past it, and read its table again");
  }

  private static String text(byte[] value, ByteBuffer buffer) {
    int start = skipSized(buffer);
    return new String(value, start, buffer.position() - start, UTF_8);
  }

  private static int checksum(byte[] frame, int length) {
    CRC32C crc = new CRC32C();
    crc.update(frame, CHECKED_FROM, length - CHECKED_FROM);
    return (int) crc.getValue();
  }
}

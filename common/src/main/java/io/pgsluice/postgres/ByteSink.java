package io.pgsluice.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** A growing byte array. Unlike the JDK's, it takes no lock and lends its bytes without a copy. */
public final class ByteSink {
  private ByteBuffer buffer = ByteBuffer.allocate(256);

  public ByteSink put(char ascii) {
    room(1).put((byte) ascii);
    return this;
  }

  public ByteSink put(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return put(bytes, 0, bytes.length);
  }

  public ByteSink put(byte[] bytes, int offset, int length) {
    room(length).put(bytes, offset, length);
    return this;
  }

  public ByteSink putShort(int value) {
    room(2).putShort((short) value);
    return this;
  }

  public ByteSink putInt(int value) {
    room(4).putInt(value);
    return this;
  }

  public ByteSink putLong(long value) {
    room(8).putLong(value);
    return this;
  }

  /** Puts the length of the bytes, then the bytes. */
  public ByteSink putSized(byte[] bytes, int length) {
    return putInt(length).put(bytes, 0, length);
  }

  public ByteSink putSized(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return putSized(bytes, bytes.length);
  }

  public void setInt(int position, int value) {
    buffer.putInt(position, value);
  }

  public int size() {
    return buffer.position();
  }

  /** The backing array, valid up to {@link #size} until the next write. */
  public byte[] array() {
    return buffer.array();
  }

  public void clear() {
    buffer.clear();
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      int capacity = Math.max(buffer.capacity() * 2, buffer.position() + bytes + 256);
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }
}

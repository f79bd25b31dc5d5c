package io.pgsluice.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing byte array. Unlike the JDK's, it takes no lock and lends its bytes without a copy. */
public final class ByteSink {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] bytes;
  private int size;

  public ByteSink() {
    this(256);
  }

  public ByteSink(int capacity) {
    bytes = new byte[capacity];
  }

  public ByteSink put(char ascii) {
    return putByte(ascii);
  }

  public ByteSink put(String text) {
    return put(text.getBytes(UTF_8));
  }

  public ByteSink put(byte[] added) {
    return put(added, 0, added.length);
  }

  public ByteSink put(byte[] added, int offset, int length) {
    int at = claim(length);
    System.arraycopy(added, offset, bytes, at, length);
    return this;
  }

  public ByteSink putByte(int value) {
    int at = claim(1);
    bytes[at] = (byte) value;
    return this;
  }

  public ByteSink putShort(int value) {
    return putByte(value >> 8).putByte(value);
  }

  public ByteSink putInt(int value) {
    setInt(claim(Integer.BYTES), value);
    return this;
  }

  public ByteSink putLong(long value) {
    int at = claim(Long.BYTES);
    LONG.set(bytes, at, value);
    return this;
  }

  /** Puts the length of the bytes, then the bytes. */
  public ByteSink putSized(byte[] added, int offset, int length) {
    return putInt(length).put(added, offset, length);
  }

  public ByteSink putSized(String text) {
    byte[] added = text.getBytes(UTF_8);
    return putSized(added, 0, added.length);
  }

  public void setInt(int position, int value) {
    INT.set(bytes, position, value);
  }

  public int size() {
    return size;
  }

  /** The backing array, valid up to {@link #size} until the next write. */
  public byte[] array() {
    return bytes;
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  public void clear() {
    size = 0;
  }

  /**
   * The backing array, with room for this many bytes past {@link #size}. {@link #resize} takes them
   * in.
   */
  public byte[] room(int length) {
    if (bytes.length - size < length) {
      grow(length);
    }
    return bytes;
  }

  public void resize(int newSize) {
    size = newSize;
  }

  private int claim(int length) {
    room(length);
    size += length;
    return size - length;
  }

  /** Apart, so that the compiler leaves it out of every caller. */
  private void grow(int length) {
    bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size + 256, length), size + size / 2));
  }
}

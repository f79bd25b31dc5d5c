package io.pgsluice.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes one row, cell by cell. */
public final class RowBuilder {
  private final ByteSink line;
  private int[] starts = new int[16];
  private int size;

  public RowBuilder(int expectedBytes) {
    line = new ByteSink(expectedBytes);
  }

  public int size() {
    return size;
  }

  public void add(@Nullable String cell) {
    if (cell == null) {
      next().put('\\').put('N');
    } else {
      byte[] text = cell.getBytes(UTF_8);
      CopyText.escape(text, 0, text.length, next());
    }
  }

  /** Returns whether the text is UTF-8. */
  public boolean add(byte[] text, int start, int end) {
    return CopyText.escape(text, start, end, next());
  }

  public void add(Row other, int column) {
    next().put(other.bytes(), other.start(column), other.end(column) - other.start(column));
  }

  public void dropLast() {
    size--;
    line.resize(Math.max(0, starts[size] - 1));
  }

  public Row build() {
    starts[size] = line.size() + 1;
    return Row.ofLine(line.array(), 0, line.size(), size).splitAt(starts);
  }

  /** Starts a cell, to which the caller adds valid COPY text. */
  public ByteSink next() {
    if (size > 0) {
      line.put('\t');
    }
    if (size + 1 == starts.length) {
      starts = Arrays.copyOf(starts, 2 * starts.length);
    }
    starts[size++] = line.size();
    return line;
  }
}

package io.pgsluice.model;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A row's cells in Postgres' text form, each null, present or unchanged. It is kept as a line of
 * COPY text, and split only when a cell is asked for, so most rows pass from one COPY to the other
 * as they are.
 *
 * <p>An unchanged cell is one that the log left out. Any text in it was fetched later for plain
 * consumers, and may be newer than the change.
 */
public final class Row {
  private static final BitSet NONE = new BitSet(0);
  private static final int HEAP_BYTES = 96;

  private final byte[] line;
  private final int start;
  private final int end;
  private final int size;
  private final BitSet unchanged;
  private int @Nullable [] starts;

  private Row(byte[] line, int start, int end, int size, BitSet unchanged) {
    this.line = line;
    this.start = start;
    this.end = end;
    this.size = size;
    this.unchanged = unchanged;
  }

  public static Row of(@Nullable String... cells) {
    return of(cells, NONE);
  }

  /** Takes ownership of the set. */
  public static Row of(@Nullable String[] cells, BitSet unchanged) {
    int length = 0;
    for (String cell : cells) {
      length += cell == null ? 3 : cell.length() + 1;
    }
    RowBuilder row = new RowBuilder(length);
    for (String cell : cells) {
      row.add(cell);
    }
    return row.build().withUnchanged(unchanged);
  }

  /**
   * A line that is known to be UTF-8, without its end. The bytes are shared, and must not change.
   */
  public static Row ofLine(byte[] line, int start, int end, int size) {
    return new Row(line, start, end, size, NONE);
  }

  /** The same, for a line that has come from outside. */
  public static Row ofCheckedLine(byte[] line, int start, int end, int size) {
    if (!CopyText.valid(line, start, end)) {
      throw CopyText.damaged();
    }
    return ofLine(line, start, end, size);
  }

  /** Takes ownership of the set. */
  public Row withUnchanged(BitSet columns) {
    return new Row(line, start, end, size, columns).splitAt(starts);
  }

  public int size() {
    return size;
  }

  public @Nullable String cell(int column) {
    return isNull(column) ? null : CopyText.text(line, start(column), end(column));
  }

  public boolean isNull(int column) {
    int at = start(column);
    return end(column) - at == 2 && line[at] == '\\' && line[at + 1] == 'N';
  }

  /** Puts the text of a cell that is not null. */
  public void putCell(int column, ByteSink out) {
    CopyText.unescape(line, start(column), end(column), out);
  }

  public ByteSink putLine(ByteSink out) {
    return out.put(line, start, end - start);
  }

  public int lineLength() {
    return end - start;
  }

  /** The array that holds the line, for reading escaped cells in place. */
  public byte[] bytes() {
    return line;
  }

  public int start(int column) {
    return starts()[column];
  }

  public int end(int column) {
    return starts()[column + 1] - 1;
  }

  public boolean unchanged(int column) {
    return unchanged.get(column);
  }

  public boolean partial() {
    return !unchanged.isEmpty();
  }

  public BitSet unchangedColumns() {
    return (BitSet) unchanged.clone();
  }

  public @Nullable String[] copyOfCells() {
    @Nullable String[] cells = new String[size];
    for (int i = 0; i < size; i++) {
      cells[i] = cell(i);
    }
    return cells;
  }

  /** This row with nulls in all other columns. */
  public Row only(IntPredicate kept) {
    RowBuilder row = new RowBuilder(4 * size + 32);
    for (int i = 0; i < size; i++) {
      if (kept.test(i)) {
        row.add(this, i);
      } else {
        row.add(null);
      }
    }
    return row.build().withUnchanged(unchanged);
  }

  /** A row of the cells at these positions. A negative one gives a null. */
  public Row pick(List<Integer> positions) {
    RowBuilder row = new RowBuilder(lineLength());
    BitSet stillUnchanged = new BitSet(0);
    for (int position : positions) {
      if (position < 0) {
        row.add(null);
      } else {
        stillUnchanged.set(row.size(), unchanged(position));
        row.add(this, position);
      }
    }
    return row.build().withUnchanged(stillUnchanged);
  }

  /** This row, with its unchanged cells taken from the version before it where that has them. */
  public Row over(Row earlier) {
    if (!partial()) {
      return this;
    }
    RowBuilder merged = new RowBuilder(lineLength());
    for (int i = 0; i < size; i++) {
      merged.add(unchanged(i) && !earlier.unchanged(i) ? earlier : this, i);
    }
    BitSet stillUnchanged = unchangedColumns();
    stillUnchanged.and(earlier.unchanged);
    return merged.build().withUnchanged(stillUnchanged);
  }

  /** About how much heap the row takes. */
  public long weight() {
    return HEAP_BYTES + (long) Integer.BYTES * size + lineLength();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row
        && size == row.size
        && Arrays.equals(line, start, end, row.line, row.start, row.end)
        && unchanged.equals(row.unchanged);
  }

  @Override
  public int hashCode() {
    return ByteBuffer.wrap(line, start, end - start).hashCode();
  }

  private int[] starts() {
    if (starts == null) {
      starts = CopyText.starts(line, start, end, size);
    }
    return starts;
  }

  /** Spares a row that was just built the search for its cells. */
  Row splitAt(int @Nullable [] known) {
    starts = known;
    return this;
  }
}

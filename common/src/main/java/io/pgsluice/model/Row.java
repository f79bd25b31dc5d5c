package io.pgsluice.model;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A row's cells in Postgres' text form, each null, present or unchanged.
 *
 * <p>An unchanged cell is one that the log left out. Any text in it was fetched later for plain
 * consumers, and may be newer than the change.
 */
public final class Row {
  private static final BitSet NONE = new BitSet(0);
  private static final int HEAP_BYTES_PER_CELL = 48;

  private final @Nullable String[] cells;
  private final BitSet unchanged;

  private Row(@Nullable String[] cells, BitSet unchanged) {
    this.cells = cells;
    this.unchanged = unchanged;
  }

  /** Takes ownership of the array. */
  public static Row of(@Nullable String... cells) {
    return new Row(cells, NONE);
  }

  /** Takes ownership of both arguments. */
  public static Row of(@Nullable String[] cells, BitSet unchanged) {
    return new Row(cells, unchanged);
  }

  public int size() {
    return cells.length;
  }

  public @Nullable String cell(int column) {
    return cells[column];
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
    return cells.clone();
  }

  /** This row, with its unchanged cells taken from the version before it where that has them. */
  public Row over(Row earlier) {
    if (!partial()) {
      return this;
    }
    @Nullable String[] merged = copyOfCells();
    BitSet stillUnchanged = unchangedColumns();
    stillUnchanged.and(earlier.unchanged);
    unchanged.stream().filter(i -> !earlier.unchanged(i)).forEach(i -> merged[i] = earlier.cell(i));
    return new Row(merged, stillUnchanged);
  }

  /** About how much heap the row takes. */
  public long weight() {
    long weight = (cells.length + 1L) * HEAP_BYTES_PER_CELL;
    for (String cell : cells) {
      weight += cell == null ? 0 : cell.length();
    }
    return weight;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row
        && Arrays.equals(cells, row.cells)
        && unchanged.equals(row.unchanged);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(cells);
  }
}

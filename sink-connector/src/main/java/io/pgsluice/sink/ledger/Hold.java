package io.pgsluice.sink.ledger;

import io.pgsluice.model.TableName;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A change that the target has yet to follow.
 *
 * @param position that of its column in the live definition, or -1
 * @param column the source's name for that
 * @param cells what the table has meanwhile, if values wait
 * @param manual whether the target's column was given its type by hand, so that no policy ends it
 * @param way what a user has asked for
 */
public record Hold(
    String id,
    Kind kind,
    int position,
    String column,
    String reason,
    @Nullable Cells cells,
    boolean manual,
    @Nullable Way way) {
  /** What is held. */
  public enum Kind {
    /** All of a column's values. */
    COLUMN,
    /** The same, for as long as another column of its group is held. */
    GROUPED,
    /** The values that do not fit a column. */
    CELLS,
    /** A column's new name. Its values flow. */
    NAME,
    /** The whole table, whose rows wait in a shadow. */
    TABLE,
    /** Values whose column or key the source no longer has. */
    LEFTOVER
  }

  /** A way out. */
  public enum Way {
    RELEASE,
    RELEASE_AS_NEW,
    DISCARD
  }

  /**
   * What a table has in place of the held values.
   *
   * @param typeSql the type of the target's column; empty if there is none
   * @param sourceTypeSql that of the values
   * @param fill for a column that is yet to be added, its value in the rows that have none waiting
   */
  public record Cells(
      String typeSql,
      String sourceTypeSql,
      boolean keepLast,
      @Nullable String shown,
      @Nullable String fill) {}

  /** Whether values of one of the live table's columns wait. */
  public boolean hasValues() {
    return cells != null && position >= 0;
  }

  public TableName values() {
    return new TableName(Ledger.SCHEMA, "_sluice_held_" + id);
  }

  public Hold asked(@Nullable Way asked) {
    return new Hold(id, kind, position, column, reason, cells, manual, asked);
  }

  /** Empty if it has no values to keep. */
  public Optional<Hold> leftOver() {
    return kind == Kind.LEFTOVER
        ? Optional.of(this)
        : cells == null
            ? Optional.empty()
            : Optional.of(
                new Hold(
                    id,
                    Kind.LEFTOVER,
                    -1,
                    column,
                    "The source no longer has the column, or the key by which its held values are"
                        + " kept.",
                    cells,
                    false,
                    null));
  }
}

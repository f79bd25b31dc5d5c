package io.pgsluice.sink.ddl;

import io.pgsluice.model.Column;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.sink.layout.Names;
import io.pgsluice.sink.ledger.Hold;
import org.jspecify.annotations.Nullable;

/** What one column of a definition needs on the target, and what has become of that so far. */
final class ColumnChange {
  /** What the column needs besides its name. */
  enum Need {
    NOTHING,
    ADDING,
    WIDENING,
    RETYPING
  }

  final int position;
  final Column column;
  final String wanted;
  final String typeSql;
  final boolean inKey;
  final @Nullable Hold earlier;

  /** Empty while the target has no column for it. */
  String name = "";

  Need need = Need.NOTHING;
  Hold.@Nullable Way way;
  boolean manual;

  /**
   * False once the source renames it, since its old name may only look like a version of the new
   * one.
   */
  boolean keepsVersion = true;

  Hold.@Nullable Kind held;
  String reason = "";

  ColumnChange(
      int position,
      TableDefinition definition,
      String wanted,
      String typeSql,
      @Nullable Hold earlier) {
    this.position = position;
    this.column = definition.columns().get(position);
    this.wanted = wanted;
    this.typeSql = typeSql;
    this.inKey = definition.key().contains(position);
    this.earlier = earlier;
  }

  boolean misnamed() {
    return !name.isEmpty()
        && !name.equals(wanted)
        && !(keepsVersion && Names.versionOf(wanted, name));
  }

  boolean retyped() {
    return (need == Need.WIDENING || need == Need.RETYPING) && way != Hold.Way.RELEASE_AS_NEW;
  }

  boolean holdsValues() {
    return held != null && held != Hold.Kind.NAME;
  }

  Hold.@Nullable Cells earlierCells() {
    return earlier == null ? null : earlier.cells();
  }

  /** A rewrite at the source makes the definition forget it. */
  @Nullable String fill() {
    Hold.Cells cells = earlierCells();
    return cells == null || !cells.sourceTypeSql().equals(typeSql) ? column.fill() : cells.fill();
  }

  void hold(Hold.Kind kind, String why) {
    held = kind;
    reason = why;
  }

  String describe() {
    return "Column "
        + column.name()
        + switch (need) {
          case ADDING -> " is new";
          case WIDENING, RETYPING -> " has type " + typeSql + " at the source";
          case NOTHING ->
              misnamed() ? " is still named " + name + " here" : " has values that wait";
        };
  }
}

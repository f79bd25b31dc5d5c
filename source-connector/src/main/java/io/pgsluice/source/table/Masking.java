package io.pgsluice.source.table;

import io.pgsluice.source.mask.ColumnMask;
import io.pgsluice.source.mask.Rule;
import java.util.List;

/**
 * What the masks make of one table.
 *
 * @param withheld the columns that are not sent, since they lack a rule
 * @param terms a text that changes when the masked values do
 */
public record Masking(List<ColumnMask> columns, List<String> withheld, String terms) {
  static final Masking NONE = new Masking(List.of(), List.of(), "");

  /** {@code position} is among the columns that are sent. */
  public boolean masks(int position) {
    return columns.stream().anyMatch(column -> column.position() == position);
  }

  boolean hasTemplate() {
    return columns.stream().anyMatch(column -> column.kind() == Rule.Kind.TEMPLATE);
  }
}

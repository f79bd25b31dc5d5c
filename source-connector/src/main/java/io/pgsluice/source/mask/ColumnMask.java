package io.pgsluice.source.mask;

import java.util.List;

/**
 * The mask of one column.
 *
 * @param position among the columns that are sent, as are a template's {@code inputs}
 */
public record ColumnMask(int position, String name, ValueMask mask, List<Integer> inputs) {
  public Rule.Kind kind() {
    return mask.rule().kind();
  }
}

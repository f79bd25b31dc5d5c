package io.pgsluice.source.table;

import io.pgsluice.model.TableName;
import io.pgsluice.source.mask.Rule;

/**
 * Something that keeps a table from being replicated, with the remedy, and the setting that it is
 * reported on.
 */
public record Finding(String setting, String text) {
  public static Finding ofMask(
      String setting, TableName table, String column, Rule rule, String problem) {
    return new Finding(
        setting,
        "Column "
            + column
            + " of "
            + table
            + " cannot have the mask "
            + rule.kind().typed()
            + ". "
            + problem);
  }
}

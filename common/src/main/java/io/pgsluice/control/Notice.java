package io.pgsluice.control;

import io.pgsluice.model.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Tells a sink where a table stands at the source.
 *
 * @param reason why it waits, if it does
 * @param definition the one that the table has from now on, after a change that needs no read
 */
public record Notice(
    TableName table, String topic, TableStatus status, String reason, @Nullable String definition) {
  public static final String GONE =
      "It was dropped or renamed at the source, or is no longer selected.";

  public Notice(TableName table, String topic, TableStatus status, String reason) {
    this(table, topic, status, reason, null);
  }

  public Notice with(@Nullable String next) {
    return new Notice(table, topic, status, reason, next);
  }
}

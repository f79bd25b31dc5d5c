package io.pgsluice.control;

import io.pgsluice.model.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Tells a sink where a table stands at the source. The constants here are stored and compared, so
 * they are part of the format.
 *
 * @param reason why it waits, if it does
 * @param definition the one that the table has from now on, after a change that needs no read
 */
public record Notice(
    TableName table, String topic, TableStatus status, String reason, @Nullable String definition) {
  public static final String GONE =
      "It was dropped or renamed at the source, or is no longer selected.";

  /** With these two and nothing else for a reason, a table needs nobody. */
  public static final String QUEUED = "It is queued to be read.";

  public static final String QUEUED_AGAIN = "It is queued to be read again.";

  /** How the reason of a paused table begins. */
  public static final String PAUSED = "It is paused at the source";

  public Notice(TableName table, String topic, TableStatus status, String reason) {
    this(table, topic, status, reason, null);
  }

  public Notice with(@Nullable String next) {
    return new Notice(table, topic, status, reason, next);
  }
}

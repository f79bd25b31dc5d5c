package io.pgsluice.source.read;

import io.pgsluice.source.table.Window;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is found out before a sync reads a table. The fields after the route are for a table with a
 * cursor.
 *
 * @param mark no transaction that begins from now on writes a lower cursor; null if the table has
 *     no such value
 * @param open the transactions that began before the mark was taken, and are open still
 * @param blind whether there may be others, which cannot be listed
 * @param oldestXid all transactions below it have ended
 */
public record Survey(
    Route route,
    @Nullable String mark,
    Set<String> open,
    boolean blind,
    long oldestXid,
    long serverStart) {
  public Window from(@Nullable String low) {
    return new Window(low, oldestXid, serverStart);
  }

  /** How the rows are best read. */
  public enum Route {
    NO_ROWS,
    ONE_QUERY,
    CHUNKS
  }
}

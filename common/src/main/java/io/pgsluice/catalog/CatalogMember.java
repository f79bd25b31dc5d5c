package io.pgsluice.catalog;

import io.pgsluice.model.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table, or one of its leaf partitions.
 *
 * @param toast the OID of its TOAST table or 0, unless a publication lists it, which keeps it
 *     logged
 * @param identity {@code relreplident}: default, nothing, full or index
 * @param key the columns of the identity index if one is set and else of the primary key; empty if
 *     that index is missing or deferrable
 * @param owned whether the role can alter it
 * @param logged whether its changes reach the log: it is not unlogged, foreign or a view
 * @param fills by column, the value of the rows that were stored without it
 * @param levels the way down to it from the root
 */
public record CatalogMember(
    long oid,
    TableName name,
    long file,
    @Nullable Long toast,
    String identity,
    List<String> key,
    boolean owned,
    boolean logged,
    Map<String, String> fills,
    List<Level> levels) {
  /**
   * One step from a partitioned table to a partition.
   *
   * @param attached the transaction that made it one
   * @param column the first of the partition key, if it is a column that is compared as usual
   */
  public record Level(long attached, @Nullable String column, String boundSql) {}

  public boolean full() {
    return identity.equals("f");
  }

  /** Whether the log's updates and deletes hold these columns of the old row. */
  public boolean identifiesBy(List<String> columns) {
    return full() || (!identity.equals("n") && !columns.isEmpty() && key.containsAll(columns));
  }
}

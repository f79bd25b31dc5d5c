package io.pgsluice.catalog;

import io.pgsluice.model.TableName;
import java.util.List;

/**
 * A table, or one of its leaf partitions.
 *
 * @param identity {@code relreplident}: default, nothing, full or index
 * @param key the columns of the identity index if one is set and else of the primary key; empty if
 *     that index is missing or deferrable
 * @param owned whether the role can alter it
 * @param logged whether its changes reach the log: it is not unlogged, foreign or a view
 */
public record CatalogMember(
    long oid,
    TableName name,
    long file,
    String identity,
    List<String> key,
    boolean owned,
    boolean logged) {

  public boolean full() {
    return identity.equals("f");
  }

  /** Whether the log's updates and deletes hold these columns of the old row. */
  public boolean identifiesBy(List<String> columns) {
    return full() || (!identity.equals("n") && !columns.isEmpty() && key.containsAll(columns));
  }
}

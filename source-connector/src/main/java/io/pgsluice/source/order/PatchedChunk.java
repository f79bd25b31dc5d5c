package io.pgsluice.source.order;

import io.pgsluice.model.Change;
import io.pgsluice.model.Key;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A chunk's rows, brought up to the stream's position with the changes that its snapshot missed.
 *
 * @param incomplete keys to which a row from outside the chunk moved with unchanged cells
 */
record PatchedChunk(Collection<Row> rows, Set<Key> incomplete) {

  static PatchedChunk of(TableDefinition definition, List<Row> read, List<Change> missed) {
    if (missed.isEmpty()) {
      return new PatchedChunk(read, Set.of());
    }
    Map<Key, Row> rows = new LinkedHashMap<>();
    read.forEach(row -> rows.put(definition.keyOf(row), row));
    Set<Key> incomplete = new HashSet<>();
    for (Change change : missed) {
      if (change.op() == Op.TRUNCATE) {
        rows.clear();
        continue;
      }
      // A row that the chunk lacks has reached the sink through the log.
      Row old = rows.remove(change.oldKey());
      if (change.op() != Op.DELETE && old != null) {
        rows.put(change.newKey(), change.newRow().over(old));
      } else if (change.changesKey() && change.newRow().partial()) {
        incomplete.add(change.newKey());
      }
    }
    return new PatchedChunk(rows.values(), incomplete);
  }
}

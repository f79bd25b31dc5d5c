package io.pgsluice.sink.apply;

import io.pgsluice.model.Change;
import io.pgsluice.model.Key;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reduces a run of changes to each key's last version. */
public final class Collapse {
  /**
   * A key's last version.
   *
   * @param origin the key under which the table holds the row's unchanged cells
   * @param bare whether it is a delete of a row that only the table has; {@code row} is then just
   *     the key
   * @param created whether the source has just made the row, so that the table most likely lacks
   *     its key
   */
  public record Version(
      Row row, Key origin, long sequence, boolean deleted, boolean bare, boolean created) {}

  private final TableDefinition definition;
  private final Map<Key, Version> versions = new LinkedHashMap<>();
  private long weight;

  public Collapse(TableDefinition definition) {
    this.definition = definition;
  }

  public void add(Change change, long sequence) {
    weight += change.weight();
    Key oldKey = change.oldKey();
    Version earlier = versions.get(oldKey);
    boolean moved = change.changesKey();
    if (change.op() == Op.DELETE || moved) {
      // A key change was two records, and its delete had the sequence before.
      long at = moved ? sequence - 1 : sequence;
      versions.put(
          oldKey,
          earlier == null
              ? new Version(definition.rowOf(oldKey), oldKey, at, true, true, false)
              : new Version(earlier.row(), earlier.origin(), at, true, earlier.bare(), false));
    }
    if (change.op() != Op.DELETE) {
      versions.put(
          moved ? change.newKey() : oldKey,
          earlier == null || earlier.deleted()
              ? new Version(
                  change.newRow(),
                  oldKey,
                  sequence,
                  false,
                  false,
                  earlier == null && change.op() == Op.CREATE)
              : new Version(
                  change.newRow().over(earlier.row()),
                  earlier.origin(),
                  sequence,
                  false,
                  false,
                  earlier.created() && !moved));
    }
  }

  long weight() {
    return weight;
  }

  public List<Version> drain() {
    List<Version> drained = List.copyOf(versions.values());
    versions.clear();
    weight = 0;
    return drained;
  }
}

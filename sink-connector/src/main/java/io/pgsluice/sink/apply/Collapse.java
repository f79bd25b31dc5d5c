package io.pgsluice.sink.apply;

import io.pgsluice.model.Change;
import io.pgsluice.model.Key;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reduces a run of changes to each key's last version. */
public final class Collapse {
  /**
   * A key's last version.
   *
   * @param origin the key under which the table holds the row's unchanged cells
   * @param bare whether it is a delete of a row that only the table has; {@code row} is then just
   *     the key
   */
  public record Version(
      Row row, Key origin, long sequence, boolean deleted, boolean bare, Story story) {}

  /** What happened to a key on the way to its last version. */
  public enum Story {
    /** An insert or a read, and maybe updates in place. */
    CREATED,
    /** Only updates in place. */
    UPDATED,
    OTHER
  }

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
              ? new Version(definition.rowOf(oldKey), oldKey, at, true, true, Story.OTHER)
              : new Version(
                  earlier.row(), earlier.origin(), at, true, earlier.bare(), Story.OTHER));
    }
    if (change.op() != Op.DELETE) {
      Story story = moved ? Story.OTHER : story(earlier, change);
      versions.put(
          moved ? change.newKey() : oldKey,
          earlier == null || earlier.deleted()
              ? new Version(change.newRow(), oldKey, sequence, false, false, story)
              : new Version(
                  change.newRow().over(earlier.row()),
                  earlier.origin(),
                  sequence,
                  false,
                  false,
                  story));
    }
  }

  @Nullable Version last(Key key) {
    return versions.get(key);
  }

  public long weight() {
    return weight;
  }

  public List<Version> drain() {
    List<Version> drained = List.copyOf(versions.values());
    versions.clear();
    weight = 0;
    return drained;
  }

  private static Story story(@Nullable Version earlier, Change inPlace) {
    if (inPlace.op() == Op.UPDATE) {
      return earlier == null ? Story.UPDATED : earlier.story();
    }
    return earlier == null && !inPlace.newRow().partial() ? Story.CREATED : Story.OTHER;
  }
}

package io.pgsluice.wire;

import io.pgsluice.model.Change;
import io.pgsluice.model.Json;
import io.pgsluice.model.Key;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one row record says.
 *
 * @param oldKey on the create of a key change
 * @param newKey on the delete of a key change
 */
public record Envelope(
    Change change, Stamp stamp, long nowMillis, @Nullable Key oldKey, @Nullable Key newKey) {
  public static Envelope of(Change change, Stamp stamp, long nowMillis) {
    return new Envelope(change, stamp, nowMillis, null, null);
  }

  /** The first half of a key change. */
  public static Envelope deleteOfOldKey(Change change, Stamp stamp, long nowMillis) {
    return new Envelope(
        new Change(change.definition(), Op.DELETE, change.before(), null, change.commit()),
        stamp,
        nowMillis,
        null,
        change.newKey());
  }

  /** The second half of a key change. */
  public static Envelope createOfNewKey(Change change, Stamp stamp, long nowMillis) {
    return new Envelope(
        new Change(change.definition(), Op.CREATE, null, change.after(), change.commit()),
        stamp,
        nowMillis,
        change.oldKey(),
        null);
  }

  /** Null for the records of a read. */
  @Nullable Long xid() {
    return change.op() == Op.READ || change.beginsRead() ? null : change.commit().xid();
  }

  /** The JSON of its notes, or null if it needs none. */
  @Nullable String notes(
      List<String> fields, Map<String, String> exactBefore, Map<String, String> exactAfter) {
    Row after = change.after();
    List<String> unchanged =
        after != null && after.partial()
            ? after.unchangedColumns().stream().mapToObj(fields::get).toList()
            : List.of();
    boolean plain =
        exactBefore.isEmpty()
            && exactAfter.isEmpty()
            && unchanged.isEmpty()
            && oldKey == null
            && newKey == null;
    return plain ? null : Json.write(new Notes(exactBefore, exactAfter, unchanged, oldKey, newKey));
  }
}

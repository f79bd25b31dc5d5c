package io.pgsluice.model;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row event.
 *
 * @param before the old key or old row of a delete, and of an update where the log has one
 * @param after the new row, except for a delete or a truncation
 */
public record Change(
    TableDefinition definition, Op op, @Nullable Row before, @Nullable Row after, Commit commit) {

  public Row oldRow() {
    return requireNonNull(before);
  }

  public Row newRow() {
    return requireNonNull(after);
  }

  /** The key that the row had before this change, or was created with. */
  public Key oldKey() {
    return definition.keyOf(before != null ? before : newRow());
  }

  public Key newKey() {
    return definition.keyOf(newRow());
  }

  public boolean changesKey() {
    return op == Op.UPDATE && before != null && definition.keyed() && !oldKey().equals(newKey());
  }

  /** Whether it is the truncation with which a read begins, which only plain consumers act on. */
  public boolean beginsRead() {
    return op == Op.TRUNCATE && commit.xid() == 0;
  }

  public Change withAfter(Row row) {
    return new Change(definition, op, before, row, commit);
  }

  /** The same change under another definition, whose columns are at these positions of the rows. */
  public Change reshaped(TableDefinition other, List<Integer> positions) {
    return new Change(
        other,
        op,
        before == null ? null : before.pick(positions),
        after == null ? null : after.pick(positions),
        commit);
  }

  public long weight() {
    return 64 + (before == null ? 0 : before.weight()) + (after == null ? 0 : after.weight());
  }
}

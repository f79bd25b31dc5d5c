package io.pgsluice.control;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a read is for.
 *
 * @param id the same when an interrupted refresh starts over
 * @param startedMillis it holds all that was committed before then
 * @param sinceMillis for an increment, the start of the sync that it adds to
 * @param scope for a read of some partitions, the rows that it replaces
 * @param partitions the OIDs of those that the source knows the table to have
 */
public record Sync(
    Kind kind,
    String id,
    long startedMillis,
    long sinceMillis,
    @Nullable Scope scope,
    @Nullable List<Long> partitions) {
  /** Which rows a read holds, and what follows it. */
  public enum Kind {
    /** Every row, and then the log. */
    CDC,
    /** No row, and then changes. */
    CHANGES_ONLY,
    /** Every row. */
    REFRESH,
    /** Every row, and then increments. */
    BASELINE,
    /** The rows that are new by their cursor, and maybe some that are not. */
    INCREMENT
  }

  public static final Sync CDC = new Sync(Kind.CDC, "", 0, 0);
  public static final Sync CHANGES_ONLY = new Sync(Kind.CHANGES_ONLY, "", 0, 0);

  public Sync(Kind kind, String id, long startedMillis, long sinceMillis) {
    this(kind, id, startedMillis, sinceMillis, null, null);
  }

  public static Sync of(@Nullable Scope scope, List<Long> partitions) {
    return new Sync(Kind.CDC, "", 0, 0, scope, partitions.isEmpty() ? null : partitions);
  }

  /** A table's own, once a copy of it that had this read is put in its place. */
  public Sync through(Sync copy) {
    return new Sync(
        kind,
        id,
        startedMillis,
        sinceMillis,
        scope,
        copy.partitions == null ? partitions : copy.partitions);
  }

  /** Whether the earlier one read a partition that this one does not know of. */
  public boolean forgets(Sync earlier) {
    return earlier.partitions != null
        && (partitions == null || !Set.copyOf(partitions).containsAll(earlier.partitions));
  }

  /** Whether a row that it lacks is gone at the source. */
  public boolean whole() {
    return scope == null && kind != Kind.CHANGES_ONLY && kind != Kind.INCREMENT;
  }

  /** Whether no changes come between one read and the next. */
  public boolean polled() {
    return kind != Kind.CDC && kind != Kind.CHANGES_ONLY;
  }

  public boolean increment() {
    return kind == Kind.INCREMENT;
  }

  /** What a table that has had {@code earlier} holds after this one. */
  public Sync after(@Nullable Sync earlier) {
    return earlier == null
        ? this
        : new Sync(
            increment() || scope != null ? earlier.kind : kind,
            scope == null ? id : earlier.id,
            Math.max(startedMillis, earlier.startedMillis),
            earlier.sinceMillis,
            scope == null || earlier.scope == null ? null : scope.or(earlier.scope),
            partitions);
  }
}

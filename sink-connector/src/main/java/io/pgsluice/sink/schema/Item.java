package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.model.TableName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of the source's objects, and what the target has of it.
 *
 * @param wanted its last description
 * @param dropped whether the source has dropped it since
 * @param skipped why it is left out
 * @param problem why it waits
 */
public record Item(
    String key,
    long version,
    Description wanted,
    boolean dropped,
    @Nullable Copy copy,
    @Nullable String skipped,
    @Nullable String problem) {
  /**
   * The object on the target.
   *
   * @param oid 0 for an aspect of other objects
   * @param created whether the sink made it
   * @param shaped the description whose name, owner and definition it has
   * @param dressed the one whose options, grants and comments it has
   * @param version the one that it has wholly
   * @param columns the target's attribute number for each of the source's
   * @param labels an enum's, by their ids at the source
   * @param filledBy the stream whose rows it has, while that misses no change
   */
  public record Copy(
      long oid,
      boolean created,
      Description shaped,
      @Nullable Description dressed,
      long version,
      Map<Integer, Integer> columns,
      Map<Long, String> labels,
      @Nullable TableName filledBy) {
    static Copy of(long oid, boolean created, Description shaped) {
      return new Copy(oid, created, shaped, null, -1, Map.of(), Map.of(), null);
    }

    Copy shapedAs(long now, Description next) {
      return new Copy(now, created, next, dressed, version, columns, labels, filledBy);
    }

    Copy dressedAs(@Nullable Description next, long whole) {
      return new Copy(oid, created, shaped, next, whole, columns, labels, filledBy);
    }

    Copy withColumns(Map<Integer, Integer> next) {
      return new Copy(oid, created, shaped, dressed, version, next, labels, filledBy);
    }

    Copy withLabels(Map<Long, String> next) {
      return new Copy(oid, created, shaped, dressed, version, columns, next, filledBy);
    }

    Copy filled(@Nullable TableName stream) {
      return new Copy(oid, created, shaped, dressed, version, columns, labels, stream);
    }
  }

  /**
   * How the problem begins of one that waits for another object or for rows, and so needs nobody.
   */
  public static final String WAITS = "It waits for ";

  public static String tableKey(long sourceOid) {
    return "pg_class:" + sourceOid;
  }

  public ObjectKind kind() {
    return wanted.kind();
  }

  /** Whether the target may differ. */
  boolean pending() {
    return dropped || (skipped == null && (copy == null || copy.version() != version));
  }

  public boolean is(ObjectKind kind) {
    return kind() == kind;
  }

  /** Whether it is an aspect of the objects that it needs, with no OID of its own. */
  boolean aspect() {
    return wanted.address() == null;
  }

  /** Whether it is made once the rows are there. */
  boolean followsRows() {
    return is(ObjectKind.INDEX)
        || is(ObjectKind.CONSTRAINT)
        || is(ObjectKind.FOREIGN_KEY)
        || is(ObjectKind.REFRESH)
        || wanted.unchecked();
  }

  /** Whether Postgres makes and drops it only outside of a transaction. */
  boolean standsAlone() {
    return is(ObjectKind.DATABASE) || is(ObjectKind.TABLESPACE);
  }

  String catalog() {
    return key.substring(0, key.indexOf(':'));
  }

  long sourceOid() {
    return Long.parseLong(key.substring(catalog().length() + 1));
  }

  public long oid() {
    return requireNonNull(copy).oid();
  }

  public String label() {
    return aspect()
        ? wanted.identity()
        : kind().typed().replace('_', ' ') + " " + wanted.identity();
  }

  Item with(@Nullable Copy next) {
    return new Item(key, version, wanted, dropped, next, skipped, problem);
  }

  Item because(@Nullable String why) {
    return new Item(key, version, wanted, dropped, copy, skipped, why);
  }

  Item skipping(@Nullable String why) {
    return new Item(key, version, wanted, dropped, copy, why, null);
  }

  /** The same, due for another look. */
  Item doubted() {
    return copy == null ? this : with(copy.dressedAs(copy.dressed(), -1));
  }
}

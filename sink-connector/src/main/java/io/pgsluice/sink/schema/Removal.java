package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.Layout;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.failure.SluiceException;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Drops copies, never with CASCADE: what the target has of its own stays, and blocks the drop. */
record Removal(Workshop shop) {
  /** What keeps a column from being dropped or given another type. */
  static final Set<ObjectKind> READERS =
      EnumSet.of(
          ObjectKind.VIEW,
          ObjectKind.MATERIALIZED_VIEW,
          ObjectKind.FUNCTION,
          ObjectKind.AGGREGATE,
          ObjectKind.TRIGGER,
          ObjectKind.RULE,
          ObjectKind.POLICY);

  /** What can be made again from its description alone. */
  private static final Set<ObjectKind> REMAKABLE =
      Stream.concat(
              READERS.stream(),
              Stream.of(
                  ObjectKind.DEFAULT,
                  ObjectKind.CONSTRAINT,
                  ObjectKind.DOMAIN_CONSTRAINT,
                  ObjectKind.FOREIGN_KEY,
                  ObjectKind.INDEX,
                  ObjectKind.STATISTICS,
                  ObjectKind.EVENT_TRIGGER))
          .collect(Collectors.toUnmodifiableSet());

  /** With whatever needs it and can be made again. */
  void remove(Item item) {
    try {
      shop.session().inSavepoint(() -> drop(item));
    } catch (SluiceException e) {
      if (!e.hasState("2BP01")
          || item.is(ObjectKind.SCHEMA)
          || item.kind().global()
          || item.wanted().parent() != null) {
        throw e;
      }
      dropDependents(item);
      drop(item);
    }
    shop.inventory().update(item.key(), known -> known.with(null));
    shop.inventory().dependents(item.key()).stream()
        .filter(Item::aspect)
        .forEach(aspect -> shop.inventory().put(aspect.with(null)));
    shop.site().verifyDependents(item.key());
  }

  /**
   * What reads the columns that a table, and so its children, are to lose or to get another type
   * for.
   */
  void removeReaders(Item table) {
    String[] changing =
        requireNonNull(table.copy()).shaped().columns().stream()
            .filter(
                had ->
                    table
                        .wanted()
                        .column(had.number())
                        .filter(column -> column.stamp().equals(had.stamp()))
                        .isEmpty())
            .map(Layout.Attribute::name)
            .toArray(String[]::new);
    shop.session()
        .query(
            """
            with recursive tree (oid) as (select ?::int8::oid union select inhrelid from tree join pg_inherits on inhparent = tree.oid)
            select distinct case when ev_class is null then classid::regclass::text else 'pg_class' end, coalesce(ev_class, objid)::int8
            from tree join pg_attribute on attrelid = tree.oid and attname = any (?::text[])
            join pg_depend on (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, attrelid, attnum)
            left join pg_rewrite r on (r.tableoid, r.oid) = (classid, objid) and rulename = '_RETURN'\
            """,
            row -> Map.entry(row.getString(1), row.getLong(2)),
            table.oid(),
            changing)
        .forEach(
            reader ->
                shop.inventory()
                    .holding(reader.getKey(), reader.getValue())
                    .filter(item -> READERS.contains(item.kind()) && item.wanted().parent() == null)
                    .ifPresent(this::remove));
  }

  private void dropDependents(Item item) {
    shop
        .inventory()
        .dependents(
            item.key(),
            other -> REMAKABLE.contains(other.kind()) && other.wanted().parent() == null)
        .stream()
        .filter(other -> other.copy() != null)
        .forEach(this::drop);
  }

  /** Those from and to a table, whose rows no longer keep step with the others'. */
  void dropForeignKeys(Item table) {
    dropOf(table, item -> item.is(ObjectKind.FOREIGN_KEY));
  }

  /**
   * The checks that a table's older rows may break: its own, its parents' and those of its columns'
   * domains.
   */
  void dropUnchecked(Item table) {
    dropOf(table, Removal::unchecked);
    table.wanted().needs().stream()
        .flatMap(key -> shop.inventory().find(key).stream())
        .filter(need -> need.is(ObjectKind.TABLE) || need.catalog().equals("pg_type"))
        .toList()
        .forEach(this::dropUnchecked);
  }

  private static boolean unchecked(Item item) {
    return item.wanted().unchecked() && !item.is(ObjectKind.FOREIGN_KEY);
  }

  String sql(Item item, Site.Found found) {
    return switch (item.kind()) {
      case CONSTRAINT, FOREIGN_KEY, DOMAIN_CONSTRAINT ->
          found.holder() + " DROP CONSTRAINT " + found.part();
      case DEFAULT -> found.holder() + " ALTER " + found.part() + " DROP DEFAULT";
      case IDENTITY -> found.holder() + " ALTER " + found.part() + " DROP IDENTITY";
      case DEFAULT_PRIVILEGES -> new Grants(shop, item, found).resetSql();
      default -> "DROP " + found.sql();
    };
  }

  private void dropOf(Item table, Predicate<Item> wanted) {
    shop.inventory().tree(table).stream()
        .flatMap(member -> shop.inventory().dependents(member.key()).stream())
        .filter(
            item ->
                wanted.test(item) && item.copy() != null && item.copy().shaped().parent() == null)
        .toList()
        .forEach(
            item ->
                shop.inventory()
                    .find(item.key())
                    .filter(known -> known.copy() != null)
                    .ifPresent(this::remove));
  }

  private void drop(Item item) {
    Description shaped = requireNonNull(item.copy()).shaped();
    (item.aspect()
            ? Optional.ofNullable(shaped.undo()).flatMap(undo -> shop.site().render(undo, shaped))
            : shop.site().locate(item, item.oid()).map(found -> sql(item, found)))
        .ifPresent(shop.sink()::run);
  }
}

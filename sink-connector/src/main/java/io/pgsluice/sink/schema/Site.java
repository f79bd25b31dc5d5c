package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds objects in the target's catalog. */
record Site(Session session, Inventory inventory) {
  /**
   * An object, under the names that it has now.
   *
   * @param schema quoted, if it has one of its own
   * @param holder for a constraint, a default or an identity: the start of ALTER for its table or
   *     domain
   * @param part for the same: its name or its column's, quoted
   * @param index a constraint's
   */
  record Found(
      String type,
      String identity,
      @Nullable String schema,
      @Nullable String holder,
      @Nullable String part,
      @Nullable String index) {
    static Found as(Description object) {
      return new Found(
          requireNonNull(object.address()).type(), object.identity(), null, null, null, null);
    }

    /** What follows ALTER, DROP or COMMENT ON. */
    String sql() {
      return switch (type) {
        case "function", "procedure", "aggregate" -> "ROUTINE " + identity;
        case "statistics object" -> "STATISTICS " + identity;
        case "table constraint" -> "CONSTRAINT " + identity;
        case "domain constraint" ->
            "CONSTRAINT " + part + " ON" + requireNonNull(holder).substring("ALTER".length());
        default -> type.toUpperCase(Locale.ROOT) + " " + identity;
      };
    }

    String renameSql(String name) {
      return (type.endsWith("constraint")
              ? holder + " RENAME CONSTRAINT " + part
              : "ALTER " + sql() + " RENAME")
          + " TO "
          + Sql.name(name);
    }
  }

  /** The object that has the description's place, whoever made it. */
  Optional<Long> find(Item item) {
    Description wanted = item.wanted();
    Optional<Item> parent = inventory.find(wanted.parent()).filter(known -> known.copy() != null);
    Optional<Item> holder = inventory.find(wanted.holder()).filter(known -> known.copy() != null);
    if (parent.isEmpty() || holder.isEmpty()) {
      return named(item);
    }
    return oid(
        switch (item.catalog()) {
              case "pg_class" ->
                  "select inhrelid from pg_inherits join pg_index on indexrelid = inhrelid where"
                      + " (inhparent, indrelid)";
              case "pg_trigger" -> "select oid from pg_trigger where (tgparentid, tgrelid)";
              default -> "select oid from pg_constraint where (conparentid, conrelid)";
            }
            + " = (?::int8::oid, ?::int8::oid)",
        parent.get().oid(),
        holder.get().oid());
  }

  /** The one that has its name. A check that a table only inherits is its parent's. */
  Optional<Long> named(Item item) {
    Description.Address address = item.wanted().address();
    if (address == null) {
      return Optional.empty();
    }
    if (item.wanted().current()) {
      return oid("select oid from pg_database where datname = current_database()");
    }
    return oid(
        "select id from pgsluice._sluice_find(?, ?::text[], ?::text[]) id where id is not null"
            + (item.is(ObjectKind.CONSTRAINT)
                ? " and (select conislocal or contype <> 'c' from pg_constraint where oid = id)"
                : ""),
        address.type(),
        address.names().toArray(String[]::new),
        address.arguments().toArray(String[]::new));
  }

  /** Empty if it is gone. */
  Optional<Found> locate(Item item, long oid) {
    String details =
        switch (item.kind()) {
          case CONSTRAINT, FOREIGN_KEY, DOMAIN_CONSTRAINT ->
              """
              select case when conrelid = 0 then 'ALTER DOMAIN ' || contypid::regtype else 'ALTER TABLE ' || conrelid::regclass end,
                quote_ident(conname), nullif(conindid, 0)::regclass::text from pg_constraint where oid = id\
              """;
          case DEFAULT, IDENTITY ->
              """
              select 'ALTER TABLE ' || case when deptype = 'a' then 'ONLY ' else '' end || refobjid::regclass, quote_ident(attname), null from pg_depend
              join pg_attribute on attrelid = refobjid and attnum = refobjsubid where classid = class and objid = id and deptype in ('a', 'i')\
              """;
          default -> "select null, null, null";
        };
    return session.first(
        "select type, identity, schema, d.* from (select ?::regclass::oid, ?::int8::oid) o (class,"
            + " id) cross join pg_identify_object(class, id, 0) left join lateral ("
            + details
            + ") d on true where identity is not null",
        row ->
            new Found(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                row.getString(6)),
        item.catalog(),
        oid);
  }

  /** For an aspect's SQL: the names of what it needs. Empty if one of those is missing. */
  Optional<String> render(String template, Description aspect) {
    List<String> names =
        aspect.needs().stream()
            .flatMap(key -> inventory.find(key).stream())
            .flatMap(need -> present(need).flatMap(oid -> locate(need, oid)).stream())
            .map(Found::identity)
            .toList();
    return names.size() < aspect.needs().size()
        ? Optional.empty()
        : Optional.of(template.formatted(names.toArray()));
  }

  /** Its copy, or for one that is left out, what somebody has made in its place. */
  Optional<Long> present(Item item) {
    return item.skipped() != null
        ? named(item)
        : Optional.ofNullable(item.copy()).map(Item.Copy::oid);
  }

  /** Forgets the copies that are no longer there, and the aspects of those. */
  void verify(List<Item> items) {
    List<Item> copied =
        items.stream().filter(item -> item.copy() != null && !item.aspect()).toList();
    if (copied.isEmpty()) {
      return;
    }
    session
        .query(
            """
            select place - 1 from unnest(?::text[], ?::int8[]) with ordinality o (class, id, place)
            where (pg_identify_object(class::regclass, id::oid, 0)).identity is null\
            """,
            row -> copied.get(row.getInt(1)),
            copied.stream().map(Item::catalog).toArray(String[]::new),
            copied.stream().mapToLong(Item::oid).toArray())
        .stream()
        .flatMap(
            gone ->
                Stream.concat(
                    Stream.of(gone),
                    inventory.dependents(gone.key()).stream().filter(Item::aspect)))
        .toList()
        .forEach(
            gone -> inventory.update(gone.key(), item -> item.with(rebuilt(item).orElse(null))));
  }

  /** The name of a copy that has had to give up its own. */
  static String asideName(Item item) {
    return "_sluice_" + item.oid();
  }

  /** A type change makes indexes and constraints anew, also one that has yet to be dropped. */
  private Optional<Item.Copy> rebuilt(Item item) {
    Item.Copy copy = item.copy();
    if (copy == null || !item.dropped() || item.aspect() || !item.followsRows()) {
      return Optional.empty();
    }
    return oid(
            item.is(ObjectKind.INDEX)
                ? "select oid from pg_class where relname = ?"
                : "select oid from pg_constraint where conname = ? order by coninhcount",
            asideName(item))
        .map(now -> copy.shapedAs(now, copy.shaped()));
  }

  /** After DDL that may have taken other objects with it. */
  void verifyDependents(String key) {
    verify(inventory.dependents(key, any -> true));
  }

  private Optional<Long> oid(String query, Object... parameters) {
    return session.first(query, row -> row.getLong(1), parameters);
  }
}

package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Attaches and detaches partitions and the children of inheritance. */
record Parentage(Workshop shop, Item table) {
  private record Parent(long oid, String sql, boolean partitioned, String owner) {}

  /** Leaves the parents that it is not to have, or whose bounds for it have changed. */
  void leave() {
    Description shaped = requireNonNull(table.copy()).shaped();
    if (shaped.parents().isEmpty()
        || (!table.dropped()
            && shaped.parents().equals(table.wanted().parents())
            && sameBound(shaped))) {
      return;
    }
    String name = shop.site().locate(table, table.oid()).map(Site.Found::identity).orElse("");
    for (Parent parent : parents()) {
      Optional<Item> known = shop.inventory().holding("pg_class", parent.oid());
      if (known.isEmpty()
          || (!table.dropped()
              && table.wanted().parents().contains(known.get().key())
              && sameBound(shaped))) {
        continue;
      }
      List<String> strays = table.dropped() ? List.of() : strays(parent);
      if (!parent.partitioned()) {
        shop.sink().run("ALTER TABLE " + name + " NO INHERIT " + parent.sql());
      } else if (Impediment.attempt(shop.session(), () -> detach(parent, name)).isPresent()) {
        // Rows may refer to its rows until this epoch's changes are in.
        new Removal(shop).dropForeignKeys(shop.inventory().root(known.get()));
        detach(parent, name);
      }
      strays.forEach(shop.sink()::run);
      shop.site().verifyDependents(table.key());
    }
  }

  /**
   * {@code stale} says that it may have rows that the source has not. With {@code mayEmpty}, a read
   * is about to replace all of the root's.
   */
  void join(boolean stale, boolean mayEmpty) {
    Description wanted = table.wanted();
    if (wanted.parents().isEmpty()) {
      return;
    }
    Set<Long> had = parents().stream().map(Parent::oid).collect(Collectors.toSet());
    for (String key : wanted.parents()) {
      Item parent = shop.inventory().get(key);
      long oid = shop.site().present(parent).orElseThrow();
      if (had.contains(oid)) {
        continue;
      }
      new NotNulls(shop, table).tighten();
      String checks = missingChecks(oid);
      String alter = "ALTER TABLE " + wanted.identity();
      // One role must own both.
      String owner = shop.owner(parent.wanted());
      boolean lent = !owner.equals(shop.owner(wanted));
      if (lent && wanted.partition() && shop.trusted(owner) && !shop.trusted(shop.owner(wanted))) {
        throw new Impediment(Actor.LESSER_PARTITION + ".");
      }
      if (lent) {
        shop.sink().run(alter + " OWNER TO " + Sql.name(owner));
      }
      shop.asOwner(
          parent,
          actor -> {
            if (wanted.partition()) {
              if (stale || mayEmpty) {
                actor.run("DELETE FROM " + wanted.identity());
              }
              if (mayEmpty) {
                actor.run("DELETE FROM " + parent.wanted().identity());
              }
              attach(actor, parent, checks);
            } else {
              actor.run(checks + alter + " INHERIT " + parent.wanted().identity());
            }
          });
      if (lent) {
        shop.sink().run(alter + " OWNER TO " + Sql.name(shop.owner(wanted)));
      }
    }
  }

  static String attachSql(Description partition, Description parent) {
    return "ALTER TABLE "
        + parent.identity()
        + " ATTACH PARTITION "
        + partition.identity()
        + " "
        + requireNonNull(partition.layout()).bound();
  }

  /** The source reads a new partition's rows, so those that the target has of it need only fit. */
  private void attach(Actor owner, Item parent, String checks) {
    Description wanted = table.wanted();
    String attach = checks + attachSql(wanted, parent.wanted());

    try {
      shop.session().inSavepoint(() -> owner.run(attach));
    } catch (SluiceException e) {
      if (!e.hasState("23514")) {
        throw e;
      }
      String condition = requireNonNull(wanted.layout()).condition();
      String columns =
          Sql.list(
              wanted.columns().stream().filter(column -> column.generation() == null).toList(),
              column -> Sql.name(column.name()));
      // The source has moved rows out of the default partition, which this epoch has yet to do.
      owner.run(
          "DELETE FROM "
              + wanted.identity()
              + (condition == null
                  ? ""
                  : " WHERE ("
                      + condition
                      + ") IS NOT TRUE; WITH moved AS (DELETE FROM "
                      + parent.wanted().identity()
                      + " WHERE "
                      + condition
                      + " RETURNING *) INSERT INTO "
                      + wanted.identity()
                      + " ("
                      + columns
                      + ") SELECT "
                      + columns
                      + " FROM moved")
              + "; "
              + attach);
    }
  }

  /** Postgres checks the foreign keys to it with a query, which can run the table's code. */
  private void detach(Parent parent, String name) {
    new Actor(shop.session(), parent.owner().equals(shop.self()) ? null : parent.owner())
        .run("ALTER TABLE " + parent.sql() + " DETACH PARTITION " + name);
  }

  /**
   * The statements that drop what it has from a parent and would keep, although the source's does
   * not have it.
   */
  private List<String> strays(Parent parent) {
    record Inherited(String catalog, long oid, String name, String dropSql) {}
    Set<String> described =
        shop.inventory().dependents(table.key()).stream()
            .filter(item -> !item.dropped())
            .map(item -> item.wanted().name())
            .collect(Collectors.toSet());
    return shop
        .session()
        .query(
            """
            with given (child, parent) as (select ?::int8::oid, ?::int8::oid)
            select 'pg_constraint', oid::int8, conname, format('ALTER TABLE %s DROP CONSTRAINT %I', child::regclass, conname)
            from given, pg_constraint c where conrelid = child and exists (select from pg_constraint p where conrelid = parent
              and (p.oid = c.conparentid or c.contype = 'c' and not c.conislocal and c.coninhcount = 1 and p.conname = c.conname))
            union all select 'pg_class', oid::int8, relname, 'DROP INDEX ' || oid::regclass
            from given, pg_index join pg_class on oid = indexrelid where indrelid = child and relispartition
              and not exists (select from pg_constraint where conrelid = child and conindid = indexrelid and contype <> 'f')\
            """,
            row ->
                new Inherited(row.getString(1), row.getLong(2), row.getString(3), row.getString(4)),
            table.oid(),
            parent.oid())
        .stream()
        .filter(
            found ->
                !described.contains(found.name())
                    && shop.inventory().holding(found.catalog(), found.oid()).isEmpty())
        .map(Inherited::dropSql)
        .toList();
  }

  private String missingChecks(long parent) {
    return String.join(
        "",
        shop.session()
            .texts(
                """
                select format('ALTER TABLE %s ADD CONSTRAINT %I %s; ', child::regclass, conname, pg_get_constraintdef(oid))
                from pg_constraint c, (select ?::int8::oid) t (child) where conrelid = ?::int8::oid and contype = 'c' and not connoinherit
                  and not exists (select from pg_constraint where conrelid = child and conname = c.conname)\
                """,
                table.oid(), parent));
  }

  private boolean sameBound(Description shaped) {
    return Objects.equals(
        requireNonNull(shaped.layout()).bound(), requireNonNull(table.wanted().layout()).bound());
  }

  private List<Parent> parents() {
    return shop.session()
        .query(
            "select inhparent::int8, inhparent::regclass::text, relkind = 'p',"
                + " pg_get_userbyid(relowner) from pg_inherits join pg_class on oid = inhparent"
                + " where inhrelid = ?::int8::oid",
            row ->
                new Parent(row.getLong(1), row.getString(2), row.getBoolean(3), row.getString(4)),
            table.oid());
  }
}

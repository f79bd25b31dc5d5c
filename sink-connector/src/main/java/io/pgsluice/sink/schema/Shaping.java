package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Ids;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.ledger.TableStates;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Gives one object what others depend on: its existence, name, owner and definition. */
record Shaping(Workshop shop, TableStates states) {
  static final Set<ObjectKind> OWNED =
      EnumSet.of(
          ObjectKind.TABLESPACE,
          ObjectKind.DATABASE,
          ObjectKind.SCHEMA,
          ObjectKind.COLLATION,
          ObjectKind.TYPE,
          ObjectKind.DOMAIN,
          ObjectKind.TEXT_SEARCH,
          ObjectKind.FUNCTION,
          ObjectKind.AGGREGATE,
          ObjectKind.TABLE,
          ObjectKind.SEQUENCE,
          ObjectKind.VIEW,
          ObjectKind.MATERIALIZED_VIEW,
          ObjectKind.STATISTICS,
          ObjectKind.EVENT_TRIGGER);

  static Optional<String> ownerSql(Workshop shop, Item item, Site.Found found) {
    return Optional.ofNullable(item.wanted().owner())
        .filter(owner -> OWNED.contains(item.kind()) && shop.get(MirrorSettings.OWNERS))
        .map(owner -> "ALTER " + found.sql() + " OWNER TO " + Sql.name(owner));
  }

  /** With {@code mayEmpty}, a read is about to replace a table's rows. */
  void shape(Item item, boolean mayEmpty) {
    refuseElevation(item.wanted());
    if (item.aspect()) {
      shop.sink()
          .run(
              shop.site()
                  .render(requireNonNull(item.wanted().alter()), item.wanted())
                  .orElseThrow(() -> new Impediment("What it belongs to is missing.")));
      store(item, Item.Copy.of(0, true, item.wanted()));
    } else if (item.is(ObjectKind.DEFAULT_PRIVILEGES)) {
      // It exists only while it differs from Postgres' defaults, so its grants make it.
      Item now = item.with(Item.Copy.of(shop.site().named(item).orElse(0L), true, item.wanted()));
      Grants grants = new Grants(shop, now, Site.Found.as(item.wanted()));
      grants.statements(grants.holders()).forEach(shop.sink()::run);
      store(
          item,
          Item.Copy.of(shop.site().named(item).orElse(0L), true, item.wanted())
              .dressedAs(item.wanted(), -1));
    } else {
      Optional<Site.Found> found =
          item.copy() == null ? Optional.empty() : shop.site().locate(item, item.oid());
      if (found.isPresent()) {
        alter(item, found.get(), false, mayEmpty);
      } else {
        make(item.with(null), mayEmpty);
      }
    }
  }

  /**
   * Makes it, and returns its copy. It changes nothing in the inventory, so it can run on any
   * thread.
   */
  Item.Copy create(Item item) {
    Description wanted = item.wanted();
    if (!item.standsAlone()) {
      shop.asOwner(item, owner -> owner.run(new Creation(shop).sql(item)));
    }
    long oid =
        shop.site()
            .named(item)
            .orElseThrow(() -> new Impediment("It was made, and cannot be found by its name."));
    if (!shop.owner(wanted).equals(shop.self())) {
      ownerSql(shop, item, Site.Found.as(wanted)).ifPresent(shop.sink()::run);
    }
    return Item.Copy.of(oid, true, wanted)
        .withColumns(
            wanted.layout() == null
                ? Map.of()
                : Present.byName(wanted, Present.columns(shop.session(), item, oid).values()))
        .withLabels(Labels.of(Objects.requireNonNullElse(wanted.values(), List.of())));
  }

  private void refuseElevation(Description object) {
    if (object.ordinaryOwner()
        && shop.get(MirrorSettings.OWNERS)
        && !shop.get(MirrorSettings.PRIVILEGED)
        && shop.session().test("select rolsuper from pg_roles where rolname = ?", object.owner())) {
      throw new Impediment(
          "Its owner is an ordinary role at the source, and a superuser here. Rename one of the"
              + " two, or set roles.privileged to true.");
    }
  }

  private void make(Item item, boolean mayEmpty) {
    Optional<Item.Copy> adopted =
        shop.site().find(item).flatMap(oid -> new Adoption(shop, states).adopt(item, oid));
    if (adopted.isPresent()) {
      alter(
          store(item, adopted.get()),
          shop.site().locate(item, adopted.get().oid()).orElseThrow(),
          true,
          mayEmpty);
    } else if (item.is(ObjectKind.TABLE)) {
      new Parentage(shop, store(item, create(item))).join(false, mayEmpty);
    } else {
      store(item, create(item));
    }
  }

  private void alter(Item item, Site.Found found, boolean adopted, boolean mayEmpty) {
    Item.Copy copy = requireNonNull(item.copy());
    Description wanted = item.wanted();
    if (item.is(ObjectKind.ROLE)
        && shop.site()
            .named(item)
            .filter(
                other ->
                    other != copy.oid()
                        && shop.inventory().holding(item.catalog(), other).isEmpty())
            .isPresent()) {
      // Another pipeline got there first, under the new name.
      if (copy.created()) {
        shop.inventory()
            .put(new Item("pg_authid:" + Ids.random(), 0, copy.shaped(), true, copy, null, null));
      }
      make(item.with(null), mayEmpty);
      return;
    }
    Site.Found placed = new Relocation(shop, item).from(found);
    if (adopted
        || copy.dressed() == null
        || !Objects.equals(wanted.owner(), copy.shaped().owner())) {
      ownerSql(shop, item, placed).ifPresent(shop.sink()::run);
    }
    List<Description.Value> values = wanted.values();
    if (values != null) {
      store(
          item,
          copy.withLabels(new Labels(shop.sink(), placed.identity(), values).align(copy.labels()))
              .shapedAs(copy.oid(), wanted));
    } else if (item.is(ObjectKind.TABLE) || (item.is(ObjectKind.TYPE) && wanted.layout() != null)) {
      restructure(item, mayEmpty);
    } else if (!redefine(item, adopted)) {
      new Removal(shop).remove(item);
      store(item, create(item.with(null)));
    }
  }

  /** Returns false if it has to be made anew. */
  private boolean redefine(Item item, boolean adopted) {
    Item.Copy copy = requireNonNull(item.copy());
    Description wanted = item.wanted();
    String alter = wanted.alter();
    if (item.is(ObjectKind.MATERIALIZED_VIEW) || item.is(ObjectKind.VIEW)) {
      Map<String, String> names = new LinkedHashMap<>();
      copy.shaped()
          .columns()
          .forEach(
              had ->
                  wanted
                      .column(had.number())
                      .filter(column -> !column.name().equals(had.name()))
                      .ifPresent(column -> names.put(had.name(), column.name())));
      Renames.apply(
          names,
          (from, to) ->
              shop.sink()
                  .run(
                      "ALTER TABLE "
                          + wanted.identity()
                          + " RENAME "
                          + Sql.name(from)
                          + " TO "
                          + Sql.name(to)));
    }
    // Postgres validates a domain's check anew, or not at all if an array column uses the domain.
    boolean needless = item.is(ObjectKind.DOMAIN_CONSTRAINT) && !copy.shaped().unchecked();
    if (alter != null && !needless && (adopted || !alter.equals(copy.shaped().alter()))) {
      try {
        shop.session()
            .inSavepoint(() -> replace(item, alter, adopted && !shop.get(MirrorSettings.CLEAN)));
      } catch (SluiceException e) {
        // A view whose columns had other types when it was made.
        if (!item.is(ObjectKind.VIEW)
            || !e.hasState("42P16")
            || (adopted && !shop.get(MirrorSettings.CLEAN))) {
          throw e;
        }
        return false;
      }
    }
    store(
        item,
        copy.shapedAs(
            item.is(ObjectKind.DEFAULT) ? shop.site().named(item).orElseThrow() : copy.oid(),
            wanted));
    return true;
  }

  /** With {@code unchanged}, that must leave its definition as it is. */
  private void replace(Item item, String alter, boolean unchanged) {
    Definition definition = new Definition(shop.session(), item, item.oid());
    List<String> before = unchanged ? definition.replaceable() : List.of();
    shop.asOwner(item, owner -> owner.run(alter));
    if (unchanged && !before.equals(definition.replaceable())) {
      throw Adoption.inTheWay("with another definition");
    }
  }

  private void restructure(Item item, boolean mayEmpty) {
    Item.Copy copy = requireNonNull(item.copy());
    Description wanted = item.wanted();
    Runnable align =
        () -> shop.asOwner(item, owner -> new Columns(shop, owner, item, mayEmpty).align());
    try {
      shop.session().inSavepoint(align);
    } catch (SluiceException e) {
      if (!e.hasState("0A000", "2BP01")) {
        throw e;
      }
      // The source replaced or dropped these first. They are made again.
      new Removal(shop).removeReaders(item);
      align.run();
    }
    Item shaped =
        store(
            item,
            copy.shapedAs(copy.oid(), wanted)
                .withColumns(
                    Present.byName(
                        wanted, Present.columns(shop.session(), item, copy.oid()).values())));
    if (!wanted.columns().equals(copy.shaped().columns())) {
      shop.site().verifyDependents(item.key());
      // What was done to it was done to its children too.
      shop.inventory().dependents(item.key()).stream()
          .filter(child -> child.wanted().parents().contains(item.key()))
          .forEach(child -> shop.inventory().put(child.doubted()));
    }
    new Parentage(shop, shaped)
        .join(copy.filledBy() == null && !copy.shaped().partition(), mayEmpty);
  }

  private Item store(Item item, Item.Copy copy) {
    shop.inventory().update(item.key(), known -> known.with(copy));
    return shop.inventory().get(item.key());
  }
}

package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.ledger.Schemas;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.ledger.TableStates;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Decides whether an object that the target has already can stand for the source's. */
record Adoption(Workshop shop, TableStates states) {
  /** Empty if it had to make way. Throws {@link Impediment} if it can neither stay nor go. */
  Optional<Item.Copy> adopt(Item item, long oid) {
    Optional<Item> holder = shop.inventory().holding(item.catalog(), oid);
    if (holder
        .filter(
            other ->
                other.skipped() != null
                    && !other.dropped()
                    && !other.kind().global()
                    && !other.is(ObjectKind.OTHER))
        .isPresent()) {
      // It was renamed or moved out of the selection, and its copy goes the same way.
      Optional.ofNullable(holder.get().wanted().schema())
          .ifPresent(schema -> Schemas.ensure(shop.session(), schema));
      new Relocation(shop, holder.get()).from(shop.site().locate(item, oid).orElseThrow());
      return Optional.empty();
    }
    if (holder.isPresent()) {
      return Optional.of(takeOver(item, holder.get()));
    }
    Description wanted = item.wanted();
    Collection<Present> present =
        wanted.layout() == null ? List.of() : Present.columns(shop.session(), item, oid).values();
    Optional<String> difference =
        wanted.parent() != null ? Optional.empty() : difference(item, oid, present);
    if (difference.isPresent()) {
      if (!shop.get(MirrorSettings.CLEAN)) {
        throw inTheWay(difference.get());
      }
      String drop = new Removal(shop).sql(item, shop.site().locate(item, oid).orElseThrow());
      shop.sink().run(drop + " CASCADE");
      shop.site().verify(shop.inventory().all());
      return Optional.empty();
    }
    Item.Copy copy = Item.Copy.of(oid, false, wanted).withColumns(Present.byName(wanted, present));
    return Optional.of(item.is(ObjectKind.TABLE) ? withRows(item, copy) : copy);
  }

  /**
   * The source has dropped one and made the next under the same name, and the target could not or
   * need not follow.
   */
  private Item.Copy takeOver(Item item, Item holder) {
    if (!holder.dropped() || !(item.kind().global() || item.wanted().parent() != null)) {
      throw new Impediment(Item.WAITS + holder.label() + " to give up the name.");
    }
    shop.inventory().forget(holder.key());
    return requireNonNull(holder.copy()).dressedAs(holder.copy().dressed(), -1);
  }

  private Item.Copy withRows(Item table, Item.Copy copy) {
    Optional<TableState> state =
        states.find(requireNonNull(table.wanted().table())).filter(known -> known.live() != null);
    if (state.isEmpty() && table.wanted().rows() && !shop.get(MirrorSettings.CLEAN)) {
      shop.asOwner(
          table,
          owner -> {
            if (owner.hasRows("ONLY " + table.wanted().identity())) {
              throw new Impediment(
                  "The target has it already, with rows. Empty it, or set target.clean to true.");
            }
          });
    }
    String lineage = ":" + table.sourceOid();
    return copy.filled(
        state
            .filter(
                known ->
                    known.current()
                        && String.valueOf(requireNonNull(known.live()).lineage()).endsWith(lineage))
            .map(TableState::source)
            .orElse(null));
  }

  /** In what its description cannot alter. */
  private Optional<String> difference(Item item, long oid, Collection<Present> present) {
    Description wanted = item.wanted();
    List<Description.Value> values = wanted.values();
    if (values != null) {
      return unless(
          Labels.of(values)
              .values()
              .containsAll(
                  shop.session()
                      .texts("select enumlabel from pg_enum where enumtypid = ?::int8::oid", oid)),
          "with other labels");
    }
    if (item.is(ObjectKind.TABLE) || (item.is(ObjectKind.TYPE) && wanted.layout() != null)) {
      Set<String> had =
          present.stream()
              .map(column -> column.name() + " " + column.type())
              .collect(Collectors.toCollection(TreeSet::new));
      Set<String> has =
          wanted.columns().stream()
              .map(column -> column.name() + " " + column.type())
              .collect(Collectors.toCollection(TreeSet::new));
      return unless(had.equals(has), "with the columns " + had + " in place of " + has)
          .or(
              () ->
                  unless(
                      item.is(ObjectKind.TYPE)
                          || shop.session()
                              .test(
                                  "select pg_get_partkeydef(?::int8::oid) is not distinct from"
                                      + " ?::text",
                                  oid,
                                  requireNonNull(wanted.layout()).partitionBy()),
                      "and partitions it otherwise"));
    }
    return unless(
        new Definition(shop.session(), item, oid).fitsWhereFixed(), "with another definition");
  }

  static Impediment inTheWay(String difference) {
    return new Impediment(
        "The target has it already, "
            + difference
            + ". Make it the same or drop it, or set target.clean to true.");
  }

  private static Optional<String> unless(boolean same, String difference) {
    return same ? Optional.empty() : Optional.of(difference);
  }
}

package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.ObjectKind;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Brings the target to the descriptions, within an epoch.
 *
 * <p>The epoch is one transaction, so only its end need be as the source was. Whatever makes room
 * for its rows comes before them, and whatever checks them comes after.
 */
record Convergence(Workshop shop, Settler settler) {
  private static final int MOST_PASSES = 5;
  private static final Set<ObjectKind> BEFORE_ROWS =
      EnumSet.of(
          ObjectKind.SCHEMA,
          ObjectKind.EXTENSION,
          ObjectKind.TYPE,
          ObjectKind.DOMAIN,
          ObjectKind.FUNCTION,
          ObjectKind.TABLE);

  void beforeRows() {
    run(
        false,
        item ->
            item.kind().global()
                || (item.copy() != null && BEFORE_ROWS.contains(item.kind()))
                || (item.wanted().partition()
                    && !settler.exhausted()
                    && shop.inventory().root(item).copy() != null));
  }

  void afterRows() {
    run(true, item -> item.copy() != null || !settler.exhausted());
  }

  private void run(boolean late, Predicate<Item> due) {
    Inventory inventory = shop.inventory();
    for (Item table : inventory.pending()) {
      if (table.is(ObjectKind.TABLE) && table.copy() != null && table.skipped() == null) {
        settler.attempt(() -> new Parentage(shop, inventory.get(table.key())).leave());
      }
    }
    for (int pass = 0; pass < MOST_PASSES && !inventory.settled(); pass++) {
      int before = settler.successes();
      boolean removed = false;
      // One drop can clear the way for another.
      while (removeDropped(late)) {
        removed = true;
      }
      stepAside();
      settler.again();
      inventory.pending().stream()
          .filter(item -> !item.dropped())
          .forEach(
              item ->
                  inventory
                      .find(item.key())
                      .filter(due)
                      .ifPresent(known -> settler.settle(known.key())));
      if (!removed && settler.successes() == before) {
        return;
      }
    }
  }

  /**
   * A role goes last, once nothing is its own. A partition's copy of an index goes with that index.
   */
  private boolean removeDropped(boolean late) {
    Inventory inventory = shop.inventory();
    boolean any = false;
    for (Item listed :
        inventory.pending().stream()
            .filter(Item::dropped)
            .sorted(
                Comparator.comparing((Item item) -> item.wanted().parent() != null)
                    .thenComparing(Item::kind, Comparator.reverseOrder())
                    .thenComparing(Item::version, Comparator.reverseOrder()))
            .toList()) {
      Item item = inventory.get(listed.key());
      if (item.is(ObjectKind.ROLE)) {
        if (!late) {
          continue;
        }
        // An actor's temporary table is the role's.
        shop.session().execute("discard temp");
      }
      if (item.copy() != null
          && (goesWithItsTable(item)
              || (item.catalog().equals("pg_class")
                  && !item.is(ObjectKind.INDEX)
                  && settler.exhausted()))) {
        continue;
      }
      if (new Exemptions(shop).stays(item)) {
        inventory.forget(item.key());
      } else if (!item.standsAlone()) {
        if (item.is(ObjectKind.TABLE)) {
          settler.spend();
        }
        Optional<String> problem = settler.attempt(() -> new Removal(shop).remove(item));
        problem.ifPresentOrElse(
            text -> inventory.put(item.because("The source has dropped it. " + text)),
            () -> inventory.forget(item.key()));
        any |= problem.isEmpty();
      }
    }
    return any;
  }

  private boolean goesWithItsTable(Item part) {
    return !part.is(ObjectKind.FOREIGN_KEY)
        && !part.kind().sequence()
        && shop.inventory()
            .find(part.wanted().holder())
            .filter(
                table ->
                    table.is(ObjectKind.TABLE)
                        && table.dropped()
                        && table.skipped() == null
                        && table.copy() != null
                        && !table.key().equals(part.key()))
            .isPresent();
  }

  /** Frees the names that other objects are to have. */
  private void stepAside() {
    List<Item> pending = shop.inventory().pending();
    Map<String, Long> claims =
        pending.stream()
            .filter(
                item ->
                    !item.dropped()
                        && !item.aspect()
                        && item.wanted().name() != null
                        && !inPlace(item))
            .collect(
                Collectors.groupingBy(
                    item -> requireNonNull(item.wanted().name()), Collectors.counting()));
    for (Item item : pending) {
      if (item.copy() == null
          || item.aspect()
          || item.is(ObjectKind.DEFAULT)
          || (item.dropped() ? item.kind().global() : inPlace(item))) {
        continue;
      }
      String name = item.copy().shaped().name();
      long others =
          claims.getOrDefault(name, 0L)
              - (!item.dropped() && Objects.equals(name, item.wanted().name()) ? 1 : 0);
      String aside = Site.asideName(item);
      if (others > 0
          && (item.dropped() || !shop.site().named(item).equals(Optional.of(item.oid())))) {
        settler.attempt(
            () ->
                shop.site()
                    .locate(item, item.oid())
                    .filter(found -> !found.identity().contains(aside))
                    .ifPresent(found -> shop.sink().run(found.renameSql(aside))));
      }
    }
  }

  private static boolean inPlace(Item item) {
    Item.Copy copy = item.copy();
    return copy != null
        && Objects.equals(copy.shaped().name(), item.wanted().name())
        && Objects.equals(copy.shaped().schema(), item.wanted().schema());
  }
}

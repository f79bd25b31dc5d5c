package io.pgsluice.sink.schema;

import io.pgsluice.catalog.ObjectKind;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tells whether the rows are there that an index, a constraint or a refresh is to follow. */
record Rows(Inventory inventory) {
  /** Why it must wait, if it must. */
  Optional<String> awaitedBy(Item item) {
    List<Item> read =
        (item.is(ObjectKind.DOMAIN_CONSTRAINT) ? users(item) : sources(item, new HashSet<>()))
            .toList();
    Optional<Item> stale =
        read.stream()
            .filter(view -> view.is(ObjectKind.MATERIALIZED_VIEW))
            .flatMap(view -> inventory.dependents(view.key()).stream())
            .filter(
                contents ->
                    contents.is(ObjectKind.REFRESH)
                        && contents.pending()
                        && !contents.key().equals(item.key()))
            .findAny();
    if (stale.isPresent()) {
      return Optional.of(Item.WAITS + stale.get().label() + ".");
    }
    List<Item> tables =
        read.stream().filter(table -> table.is(ObjectKind.TABLE)).map(inventory::root).toList();
    if (item.is(ObjectKind.FOREIGN_KEY)
        && inventory
            .find(item.wanted().holder())
            .filter(holder -> holder.wanted().rows())
            .isPresent()) {
      Optional<Item> without = tables.stream().filter(table -> !table.wanted().rows()).findAny();
      if (without.isPresent()) {
        return Optional.of(
            "It would not hold, since the rows of " + without.get().label() + " are not sent.");
      }
    }
    return tables.stream()
        .filter(
            table ->
                table.wanted().rows() && (table.copy() == null || table.copy().filledBy() == null))
        .findFirst()
        .map(table -> Item.WAITS + "the rows of " + table.label() + ".");
  }

  /** What it reads, through views too. */
  private Stream<Item> sources(Item item, Set<String> seen) {
    return item.wanted().needs().stream()
        .filter(seen::add)
        .flatMap(key -> inventory.find(key).stream())
        .toList()
        .stream()
        .flatMap(
            need ->
                need.is(ObjectKind.TABLE)
                    ? Stream.of(need)
                    : item.is(ObjectKind.REFRESH) || Removal.READERS.contains(item.kind())
                        ? Stream.concat(Stream.of(need), sources(need, seen))
                        : Stream.empty());
  }

  private Stream<Item> users(Item check) {
    return check.wanted().needs().stream()
        .filter(key -> key.startsWith("pg_type:"))
        .flatMap(
            domain ->
                inventory
                    .dependents(
                        domain,
                        other -> other.is(ObjectKind.TABLE) || other.catalog().equals("pg_type"))
                    .stream())
        .filter(other -> other.is(ObjectKind.TABLE) && !other.dropped());
  }
}

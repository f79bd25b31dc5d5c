package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.model.Row;
import io.pgsluice.sink.config.SinkConfig;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Takes the rows of the source's table of descriptions into the inventory. */
public final class Descriptions {
  private final Inventory inventory;
  private final SinkConfig config;
  private final Backoff backoff;

  Descriptions(Inventory inventory, SinkConfig config, Backoff backoff) {
    this.inventory = inventory;
    this.config = config;
    this.backoff = backoff;
  }

  /** One from the log. Transactions can commit in another order than that of their versions. */
  public void take(Row row) {
    if (inventory.find(key(row)).filter(known -> known.version() >= version(row)).isEmpty()) {
      put(row);
    }
  }

  /** Each key's last one, from a read. What that lacks is gone. */
  void replace(Consumer<Consumer<Row>> read) {
    Set<String> found = new HashSet<>();
    read.accept(
        row -> {
          found.add(key(row));
          put(row);
        });
    inventory.all().stream()
        .filter(item -> !found.contains(item.key()))
        .forEach(item -> drop(item, item.version()));
  }

  private void put(Row row) {
    Optional<Item> known = inventory.find(key(row));
    String json = row.cell(3);
    if (json == null) {
      known.ifPresent(item -> drop(item, version(row)));
      return;
    }
    Description told = Description.parse(json);
    // Of two transactions that overlap, the one that did not add a column can have the higher
    // version. The comparison mends that.
    if (known
        .filter(item -> width(item.wanted()) > width(told) && told.layout() != null)
        .isPresent()) {
      return;
    }
    Description wanted = known.map(item -> told.after(item.wanted())).orElse(told);
    if (known
        .filter(
            item ->
                !item.dropped() && item.version() == version(row) && item.wanted().equals(wanted))
        .isEmpty()) {
      backoff.forget(key(row));
      inventory.put(
          new Item(
                  key(row),
                  version(row),
                  wanted,
                  false,
                  known.map(Item::copy).orElse(null),
                  Exemptions.of(wanted, config),
                  null)
              .doubted());
    }
  }

  /** An index is not valid, and so left out, for a while before it is dropped concurrently. */
  private void drop(Item item, long version) {
    Item.Copy copy = item.copy();
    inventory.put(
        copy != null && item.is(ObjectKind.OTHER)
            ? new Item(item.key(), version, copy.shaped(), true, copy, null, null)
            : new Item(item.key(), version, item.wanted(), true, copy, item.skipped(), null));
  }

  private static int width(Description object) {
    return object.layout() == null ? 0 : object.layout().width();
  }

  private static long version(Row row) {
    return Long.parseLong(requireNonNull(row.cell(0)));
  }

  private static String key(Row row) {
    return requireNonNull(row.cell(1));
  }
}

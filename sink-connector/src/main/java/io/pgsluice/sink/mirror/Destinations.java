package io.pgsluice.sink.mirror;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.schema.Inventory;
import io.pgsluice.sink.schema.Item;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Finds the table that a definition's rows go to, and remembers it for a while. */
public final class Destinations {
  /** A user may alter a table by hand. */
  private static final long KEPT_NANOS = TimeUnit.SECONDS.toNanos(20);

  private final Map<String, MirrorTable> known = new HashMap<>();
  private long sinceNanos = System.nanoTime();
  private long changes = -1;

  /** The source's description of the table, unless it is to be found by name. */
  public static Optional<Item> item(Inventory inventory, TableDefinition definition) {
    return Optional.ofNullable(definition.lineage())
        .flatMap(lineage -> inventory.find(Item.tableKey(lineage.oid())));
  }

  /** Empty if the target lacks it. {@code item} is empty for one that is found by name. */
  public Optional<MirrorTable> find(
      Session session, Inventory inventory, Optional<Item> item, TableDefinition definition) {
    if (inventory.changes() != changes || System.nanoTime() - sinceNanos > KEPT_NANOS) {
      forget();
      changes = inventory.changes();
    }
    return Optional.ofNullable(
        known.computeIfAbsent(
            definition.id(),
            id ->
                (item.isEmpty()
                        ? MirrorTable.named(session, definition)
                        : item.filter(table -> table.copy() != null)
                            .flatMap(table -> MirrorTable.described(session, table, definition)))
                    .orElse(null)));
  }

  public void forget() {
    known.clear();
    sinceNanos = System.nanoTime();
  }
}

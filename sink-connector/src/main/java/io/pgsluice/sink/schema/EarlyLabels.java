package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Commits new labels of enums ahead of an epoch, since Postgres lets no row use one in the
 * transaction that adds it.
 */
record EarlyLabels(Workshop shop, String prefix, Supplier<SessionHolder> helpers) {
  void commit() {
    for (Item type : shop.inventory().pending()) {
      List<Description.Value> values = type.wanted().values();
      Item.Copy copy = type.copy();
      if (values != null
          && copy != null
          && !type.dropped()
          && !copy.labels().keySet().containsAll(Labels.of(values).keySet())) {
        try (SessionHolder helper = helpers.get()) {
          Session session = helper.get();
          Map<Long, String> labels = session.transaction(() -> add(shop.on(session), type, values));
          shop.inventory().put(type.with(copy.withLabels(labels)));
        } catch (SluiceException e) {
          // The epoch meets the same refusal, and reports it.
          if (e.retriable()) {
            throw e;
          }
        }
      }
    }
  }

  private Map<Long, String> add(Workshop own, Item type, List<Description.Value> values) {
    Map<Long, String> had = requireNonNull(type.copy()).labels();
    Map<Long, String> labels =
        own.site()
            .locate(type, type.oid())
            .map(found -> new Labels(own.sink(), found.identity(), values).add(had))
            .orElse(had);
    InventoryStore store = new InventoryStore(own.session(), shop.config().name(), prefix);
    store
        .stored(type.key())
        .filter(stored -> stored.copy() != null)
        .ifPresent(
            stored ->
                store.save(List.of(stored.with(requireNonNull(stored.copy()).withLabels(labels)))));
    return labels;
  }
}

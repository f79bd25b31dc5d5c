package io.pgsluice.sink.schema;

import io.pgsluice.model.Json;
import io.pgsluice.postgres.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The inventory in the target. */
record InventoryStore(Session session, String sink, String prefix) {
  /**
   * What it is of.
   *
   * @param revision new with each change, so that a task can tell whether what it has in memory is
   *     stale
   * @param terms the settings that it was made under
   * @param origin the server and database whose OIDs the keys have
   */
  record Head(String revision, String terms, String origin) {}

  Head head() {
    return session
        .first(
            "select revision, terms, origin from pgsluice._sluice_mirrors where sink = ? and prefix"
                + " = ?",
            row -> new Head(row.getString(1), row.getString(2), row.getString(3)),
            sink,
            prefix)
        .orElse(new Head("", "", ""));
  }

  Inventory load() {
    Inventory inventory = new Inventory();
    session
        .query(
            "select detail from pgsluice._sluice_inventory where sink = ? and prefix = ?",
            InventoryStore::read,
            sink,
            prefix)
        .forEach(inventory::put);
    inventory.takeChanged();
    return inventory;
  }

  Optional<Item> stored(String key) {
    return session.first(
        "select detail from pgsluice._sluice_inventory where (sink, prefix, key) = (?, ?, ?)",
        InventoryStore::read,
        sink,
        prefix,
        key);
  }

  void save(Head head, Inventory inventory, Set<String> keys) {
    session.update(
        """
        insert into pgsluice._sluice_mirrors values (?, ?, ?, ?, ?) on conflict (sink, prefix) do update
        set (revision, terms, origin) = (excluded.revision, excluded.terms, excluded.origin)\
        """,
        sink,
        prefix,
        head.revision(),
        head.terms(),
        head.origin());
    session.update(
        "delete from pgsluice._sluice_inventory where sink = ? and prefix = ? and key = any"
            + " (?::text[])",
        sink,
        prefix,
        keys.stream().filter(key -> inventory.find(key).isEmpty()).toArray(String[]::new));
    List<Item> items = keys.stream().flatMap(key -> inventory.find(key).stream()).toList();
    for (int from = 0; from < items.size(); from += 500) {
      save(items.subList(from, Math.min(items.size(), from + 500)));
    }
  }

  void save(List<Item> items) {
    session.update(
        """
        insert into pgsluice._sluice_inventory select ?, ?, * from unnest(?::text[], ?::text[])
        on conflict (sink, prefix, key) do update set detail = excluded.detail\
        """,
        sink,
        prefix,
        items.stream().map(Item::key).toArray(String[]::new),
        items.stream().map(Json::write).toArray(String[]::new));
  }

  private static Item read(ResultSet row) throws SQLException {
    return Json.read(row.getString(1), Item.class);
  }
}

package io.pgsluice.sink.ledger;

import io.pgsluice.model.Json;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Table definitions. The task that reads the control topic stores them for the others. */
public final class Definitions {
  private final Map<String, TableDefinition> known = new HashMap<>();

  public static void store(Session session, TableDefinition definition) {
    session.update(
        "insert into pgsluice._sluice_definitions values (?, ?, ?) on conflict do nothing",
        definition.id(),
        definition.topic(),
        Json.write(definition));
  }

  /** Whether a source of ours has announced a table on the topic. */
  public static boolean cover(Session session, String topic) {
    return session.test(
        "select true from pgsluice._sluice_definitions where topic = ? limit 1", topic);
  }

  public Optional<TableDefinition> find(Session session, String id) {
    return Optional.ofNullable(
        known.computeIfAbsent(
            id,
            key ->
                session
                    .first(
                        "select body from pgsluice._sluice_definitions where id = ?",
                        row -> Json.read(row.getString(1), TableDefinition.class),
                        key)
                    .orElse(null)));
  }
}

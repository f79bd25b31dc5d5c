package io.pgsluice.sink.ledger;

import io.pgsluice.model.Json;
import io.pgsluice.postgres.Session;
import java.util.List;

/**
 * The row that an epoch locks. Whoever holds it sees every earlier epoch, so a zombie applies
 * nothing twice.
 */
public record Fence(Session session, String sink, String prefix) {
  public static List<Fence> all(Session session, String sink) {
    return session.query(
        "select prefix from pgsluice._sluice_fence where sink = ?",
        row -> new Fence(session, sink, row.getString(1)),
        sink);
  }

  public Position lock() {
    String position =
        session.text(
            """
            insert into pgsluice._sluice_fence as f (sink, prefix) values (?, ?)
            on conflict (sink, prefix) do update set generation = f.generation + 1 returning coalesce(position, '')\
            """,
            sink,
            prefix);
    return position.isEmpty() ? Position.NONE : Json.read(position, Position.class);
  }

  /** {@code asOfMillis} is 0 if nothing was applied. */
  public void advance(Position position, long asOfMillis) {
    session.update(
        """
        update pgsluice._sluice_fence set position = ?, as_of = coalesce(to_timestamp(nullif(?::int8, 0) / 1000.0), as_of),
          applied_at = clock_timestamp()
        where sink = ? and prefix = ?\
        """,
        Json.write(position),
        asOfMillis,
        sink,
        prefix);
  }
}

package io.pgsluice.sink.ledger;

import io.pgsluice.model.Json;
import io.pgsluice.postgres.Session;

/**
 * The row that an epoch locks. Whoever holds it sees every earlier epoch, so a zombie applies
 * nothing twice.
 */
public record Fence(Session session, String sink, String prefix) {

  public Position lock() {
    String position =
        session.text(
            """
            insert into pgsluice._sluice_fence as f (sink, prefix) values (?, ?)
            on conflict (sink, prefix) do update set generation = f.generation + 1
            returning coalesce(position, '')\
            """,
            sink,
            prefix);
    return position.isEmpty() ? Position.NONE : Json.read(position, Position.class);
  }

  /** Shows on every table why no epoch can start, until one does. */
  public void report(String awaiting) {
    session.update(
        "update pgsluice._sluice_fence set awaiting = ? where sink = ? and prefix = ?",
        awaiting,
        sink,
        prefix);
  }

  /** {@code asOfMillis} is 0 if the epoch applied nothing. */
  public void advance(Position position, long asOfMillis) {
    session.update(
        """
        update pgsluice._sluice_fence
        set position = ?, as_of = coalesce(to_timestamp(nullif(?::int8, 0) / 1000.0), as_of), applied_at = clock_timestamp(),
          awaiting = null
        where sink = ? and prefix = ?\
        """,
        Json.write(position),
        asOfMillis,
        sink,
        prefix);
  }
}

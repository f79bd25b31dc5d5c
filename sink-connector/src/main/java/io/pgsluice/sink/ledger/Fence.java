package io.pgsluice.sink.ledger;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Json;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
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

  /** Throws once it is sealed. */
  public Position lock() {
    return session
        .first(
            """
            insert into pgsluice._sluice_fence as f (sink, prefix) values (?, ?)
            on conflict (sink, prefix) do update set generation = f.generation + 1 where f.sealed_at is null
            returning position\
            """,
            Fence::position,
            sink,
            prefix)
        .orElseThrow(() -> SluiceException.fatal(sealedReason()));
  }

  /** Without waiting for an epoch that is under way. */
  public Position applied() {
    return session
        .first(
            "select position from pgsluice._sluice_fence where sink = ? and prefix = ?",
            Fence::position,
            sink,
            prefix)
        .orElse(Position.NONE);
  }

  /** Behind the lock. No epoch commits after this one's transaction. */
  public void seal() {
    session.update(
        "update pgsluice._sluice_fence set sealed_at = now() where sink = ? and prefix = ?",
        sink,
        prefix);
  }

  public boolean sealed() {
    return session.test(
        "select sealed_at is not null from pgsluice._sluice_fence where sink = ? and prefix = ?",
        sink,
        prefix);
  }

  public String sealedReason() {
    return "A cutover has made this database the primary, so "
        + sink
        + " writes nothing more to it. Delete the pipeline. To have this database overwritten"
        + " again, run: UPDATE pgsluice._sluice_fence SET sealed_at = NULL WHERE sink = "
        + Sql.literal(sink)
        + ";";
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

  private static Position position(ResultSet row) throws SQLException {
    String stored = row.getString(1);
    return stored == null ? Position.NONE : Json.read(stored, Position.class);
  }
}

package io.pgsluice.source.slot;

import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import java.util.Optional;

/** A server as its replication connection identifies it. */
public record Server(String systemId, long timeline, Lsn flushed) {
  public static Server identify(Session replication) {
    return replication
        .query(
            "IDENTIFY_SYSTEM",
            row -> new Server(row.getString(1), row.getLong(2), Lsn.parse(row.getString(3))))
        .get(0);
  }

  public static long clockMillis(Session session) {
    return Long.parseLong(
        session.text("select (extract(epoch from clock_timestamp()) * 1000)::int8"));
  }

  /** Where its own timeline left an earlier one; empty if it does not descend from that. */
  public Optional<Lsn> forkFrom(Session replication, long earlier) {
    if (earlier >= timeline) {
      return Optional.empty();
    }
    // Each line has an ancestor's number, the point where it was left, and a reason.
    return replication.query("TIMELINE_HISTORY " + timeline, row -> row.getString(2)).stream()
        .flatMap(String::lines)
        .filter(line -> line.startsWith(earlier + "\t"))
        .map(line -> Lsn.parse(line.split("\t", 3)[1]))
        .findFirst();
  }
}

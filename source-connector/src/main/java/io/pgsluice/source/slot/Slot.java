package io.pgsluice.source.slot;

import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.Optional;

/** An existing replication slot. */
public record Slot(String name, boolean usableHere, boolean lost, Lsn confirmed) {

  public static Optional<Slot> find(Session session, String name) {
    return session.first(
        """
        select plugin = 'pgoutput' and database = current_database(), wal_status = 'lost', coalesce(confirmed_flush_lsn, '0/0')::text
        from pg_replication_slots where slot_name = ?\
        """,
        row -> new Slot(name, row.getBoolean(1), row.getBoolean(2), Lsn.parse(row.getString(3))),
        name);
  }

  /** Waits for the transactions that are writing now to end. */
  public static Slot create(Session session, String name) {
    String failover = session.majorVersion() >= 17 ? ", failover => true" : "";
    return new Slot(
        name,
        true,
        false,
        Lsn.parse(
            session.text(
                "select lsn::text from pg_create_logical_replication_slot(?, 'pgoutput'"
                    + failover
                    + ")",
                name)));
  }

  /**
   * Moves the slot to now if it may be older than the publication. Only for a source that will read
   * every table.
   */
  public Slot skipLogBefore(Session session, String publication) {
    if (session.test(
        "select age(p.xmin) > age(catalog_xmin) from pg_publication p, pg_replication_slots where"
            + " pubname = ? and slot_name = ?",
        publication,
        name)) {
      return this;
    }
    return new Slot(
        name,
        usableHere,
        lost,
        Lsn.parse(
            session.text(
                "select end_lsn::text from pg_replication_slot_advance(?,"
                    + " pg_current_wal_flush_lsn())",
                name)));
  }

  public Optional<String> problem() {
    if (!usableHere) {
      return Optional.of(
          "Slot "
              + name
              + " belongs to another database or plugin. Set slot to another name, or if nothing"
              + " uses it run: "
              + dropSql());
    }
    return lost
        ? Optional.of(
            "Postgres invalidated slot "
                + name
                + ", so changes are missing. Reset the connector's offsets, which reads every table"
                + " again, and run: "
                + dropSql())
        : Optional.empty();
  }

  private String dropSql() {
    return "SELECT pg_drop_replication_slot(" + Sql.literal(name) + ");";
  }
}

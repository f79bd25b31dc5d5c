package io.pgsluice.source.slot;

import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.Optional;

/**
 * An existing replication slot.
 *
 * <p>Records of the log end at multiples of eight, and so does the position of a slot that was made
 * again or advanced by hand. We confirm three bytes short, which skips the same transactions and
 * signs the position as ours.
 */
public record Slot(String name, boolean usableHere, boolean lost, boolean active, Lsn flushed) {
  private static final int ALIGNMENT = 8;
  private static final int SHORT_BY = 3;

  public static Optional<Slot> find(Session session, String name) {
    return session.first(
        """
        select plugin = 'pgoutput' and database = current_database(), wal_status = 'lost', active,
          coalesce(confirmed_flush_lsn, '0/0')::text
        from pg_replication_slots where slot_name = ?\
        """,
        row ->
            new Slot(
                name,
                row.getBoolean(1),
                row.getBoolean(2),
                row.getBoolean(3),
                Lsn.parse(row.getString(4))),
        name);
  }

  /** What to tell the server in order to confirm a position. */
  static Lsn sign(Lsn position) {
    return new Lsn((position.value() & -ALIGNMENT) - SHORT_BY);
  }

  /** Whether a source put it where it is, so that all before is in Kafka. */
  public boolean signed() {
    return (flushed.value() + SHORT_BY) % ALIGNMENT == 0;
  }

  public Lsn confirmed() {
    return signed() ? new Lsn(flushed.value() + SHORT_BY) : flushed;
  }

  /** Waits for the transactions that are writing now to end, and returns the slot's position. */
  public static Lsn create(Session session, String name) {
    String failover =
        session.majorVersion() >= 17 && !session.standby() ? ", failover => true" : "";
    return Lsn.parse(
        session.text(
            "select lsn::text from pg_create_logical_replication_slot(?, 'pgoutput'"
                + failover
                + ")",
            name));
  }

  /**
   * Harmless: names the other slots of ours that nothing reads, such as a deleted source leaves.
   */
  static List<String> idle(Session session, String own) {
    return session.query(
        """
        select slot_name, pg_size_pretty(coalesce(pg_current_wal_lsn() - restart_lsn, 0))
        from pg_replication_slots
        where not pg_is_in_recovery() and not active and starts_with(slot_name, 'pgsluice_') and slot_name <> ?
        order by 1\
        """,
        row ->
            "Slot "
                + row.getString(1)
                + " is idle and retains "
                + row.getString(2)
                + " of WAL. If its source is gone, run: "
                + dropSql(row.getString(1)),
        own);
  }

  /**
   * Moves the slot to now if it may be older than the publication, and returns its position. Only
   * for a source that will read every table.
   */
  public Lsn skipLogBefore(Session session, String publication) {
    boolean younger =
        session.test(
            "select age(p.xmin) > age(catalog_xmin) from pg_publication p, pg_replication_slots"
                + " where pubname = ? and slot_name = ?",
            publication,
            name);
    return younger
        ? confirmed()
        : Lsn.parse(
            session.text(
                "select end_lsn::text from pg_replication_slot_advance(?,"
                    + (session.standby()
                        ? " pg_last_wal_replay_lsn())"
                        : " pg_current_wal_flush_lsn())"),
                name));
  }

  public void drop(Session session) {
    session.execute(dropSql(name));
  }

  public Optional<String> problem() {
    return usableHere
        ? Optional.empty()
        : Optional.of(
            "Slot "
                + name
                + " belongs to another database or plugin. Set slot to another name, or if nothing"
                + " uses it run: "
                + dropSql(name));
  }

  private static String dropSql(String name) {
    return "SELECT pg_drop_replication_slot(" + Sql.literal(name) + ");";
  }
}

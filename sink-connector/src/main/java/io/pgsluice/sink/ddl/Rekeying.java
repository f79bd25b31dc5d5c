package io.pgsluice.sink.ddl;

import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.layout.ExistingTable;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.layout.TargetTable;

/** Gives a table another key, or none. The read that follows mends its rows. */
public record Rekeying(Session session, TargetTable before) {
  public void dropKey() {
    String alter = "alter table " + before.sql() + " ";
    session
        .texts(
            "select conname from pg_constraint where conrelid = ?::regclass and contype = 'p'",
            before.sql())
        .forEach(key -> session.execute(alter + "drop constraint " + Sql.name(key)));
    before
        .definition()
        .key()
        .forEach(i -> session.execute(alter + "alter " + before.column(i) + " drop not null"));
  }

  /** An appended table's rows start over after a truncation, and the rest stay as its history. */
  void addKey(TargetTable after, long sequence) {
    if (after.appended()) {
      session.execute(
          "insert into "
              + after.sql()
              + " (_sluice_seq, _sluice_deleted, _sluice_id, _sluice_op) values ("
              + (sequence - 1)
              + ", true, 'rekey:"
              + sequence
              + "', 't')");
    } else if (after.definition().keyed()) {
      Planner.withScans(session, () -> displace(after));
      session.execute(after.indexSql());
    }
    ExistingTable.find(session, after).orElseThrow().extend();
  }

  /** Rows that have no key of their own now cannot stay, and are not to be lost. */
  private void displace(TargetTable table) {
    String misfits =
        "(tableoid, ctid) in (select tableoid, ctid from (select tableoid, ctid,"
            + " num_nulls("
            + table.key("")
            + ") as _sluice_c0, row_number() over (partition by "
            + table.key("")
            + " order by _sluice_deleted, _sluice_seq desc) as _sluice_c1 from "
            + table.sql()
            + ") r where _sluice_c0 > 0 or _sluice_c1 > 1)";
    if (!session
        .lines("select 1 from " + table.sql() + " where " + misfits + " limit 1")
        .isEmpty()) {
      Tenancy.moveRows(
          session, table.name(), misfits, Tenancy.spare(session, table.name(), "__displaced"));
    }
  }
}

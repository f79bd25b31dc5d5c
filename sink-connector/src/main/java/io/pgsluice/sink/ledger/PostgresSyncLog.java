package io.pgsluice.sink.ledger;

import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;

/** Keeps {@code _sluice_syncs}. */
public record PostgresSyncLog(Session session, String sink, String prefix) implements SyncLog {
  private static final int KEPT = 1000;
  private static final String OF_TABLE =
      " where (sink, prefix, source_schema, source_table) = (?, ?, ?, ?)";

  @Override
  public void began(TableName table, long startedMillis) {
    interrupted(table, "A later sync took its place.");
    session.update(
        "insert into pgsluice._sluice_syncs values (?, ?, ?, ?, to_timestamp(?::int8 / 1000.0)) on"
            + " conflict do nothing",
        sink,
        prefix,
        table.schema(),
        table.name(),
        startedMillis);
    session.update(
        "delete from pgsluice._sluice_syncs where ctid = any (array(select ctid from"
            + " pgsluice._sluice_syncs"
            + OF_TABLE
            + " order by started_at desc offset "
            + KEPT
            + "))",
        sink,
        prefix,
        table.schema(),
        table.name());
  }

  @Override
  public void ended(TableName table, long startedMillis, long rows) {
    session.update(
        "update pgsluice._sluice_syncs set ended_at = clock_timestamp(), rows = ?, error = null"
            + OF_TABLE
            + " and started_at = to_timestamp(?::int8 / 1000.0) and rows is null",
        rows,
        sink,
        prefix,
        table.schema(),
        table.name(),
        startedMillis);
  }

  @Override
  public void interrupted(TableName table, String error) {
    end(table, error);
  }

  @Override
  public void failed(TableName table, long millis, String error) {
    if (!end(table, error)) {
      began(table, millis);
      interrupted(table, error);
    }
  }

  private boolean end(TableName table, String error) {
    return session.update(
            "update pgsluice._sluice_syncs set ended_at = clock_timestamp(), error = ?"
                + OF_TABLE
                + " and ended_at is null",
            error,
            sink,
            prefix,
            table.schema(),
            table.name())
        > 0;
  }
}

package io.pgsluice.sink.ledger;

import io.pgsluice.postgres.Session;

/**
 * What holds up all tables of a source. {@code _sluice_tables} shows a report for a minute, so one
 * whose reporter has gone does not stay.
 */
public record Reports(Session session, String sink, String prefix) {
  /** Who has something to report. */
  public enum Reporter {
    SOURCE,
    SINK
  }

  /** An empty message ends the reporter's report. */
  public void post(Reporter reporter, String message) {
    if (message.isEmpty()) {
      session.update(
          "delete from pgsluice._sluice_reports where (sink, prefix, reporter) = (?, ?, ?)",
          sink,
          prefix,
          reporter.name());
      return;
    }
    session.update(
        """
        insert into pgsluice._sluice_reports values (?, ?, ?, ?, clock_timestamp())
        on conflict (sink, prefix, reporter) do update set message = excluded.message, reported_at = excluded.reported_at\
        """,
        sink,
        prefix,
        reporter.name(),
        message);
  }
}

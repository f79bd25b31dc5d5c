package io.pgsluice.sink.run;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.Notice;
import io.pgsluice.metrics.Meter;
import io.pgsluice.metrics.Metrics;
import io.pgsluice.metrics.Traces;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.epoch.Epoch;
import io.pgsluice.sink.epoch.ForeignEpochs;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What one source's epochs show. The lag is kept in memory, so it goes on rising while the target
 * is down.
 */
final class SinkMetrics implements AutoCloseable {
  private static final long SURVEY_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final String sink;
  private final String prefix;
  private final Metrics metrics;
  private final LongSupplier nanos;
  private long surveyedNanos;

  SinkMetrics(String sink, String prefix, InstantSource clock, LongSupplier nanos) {
    this.nanos = nanos;
    this.surveyedNanos = nanos.getAsLong() - SURVEY_NANOS;
    this.sink = sink;
    this.prefix = prefix;
    this.metrics = new Metrics("sink", sink, prefix);
    Stream.of("epochs_total", "epoch_seconds_total", "retries_total")
        .forEach(counter -> metrics.own().add(counter, 0));
    // Other sources' topics have no barriers to tell the time.
    if (!prefix.equals(ForeignEpochs.PREFIX)) {
      metrics.own().age("lag_seconds", clock.millis());
    }
  }

  /** {@code commit} returns once the epoch has committed. */
  Epoch observe(Supplier<Epoch> commit) {
    long started = nanos.getAsLong();
    Epoch epoch =
        Traces.span(
            "epoch",
            "connector",
            sink,
            done -> done.applied().mapToLong(Barrier::records).sum(),
            commit);
    metrics.own().add("epochs_total", 1);
    metrics.own().add("epoch_seconds_total", (nanos.getAsLong() - started) / 1e9);
    epoch
        .applied()
        .flatMap(barrier -> barrier.spans().stream())
        .forEach(span -> metrics.of(span.table()).add("rows_total", (double) span.records()));
    epoch
        .lastApplied()
        .ifPresent(barrier -> metrics.own().age("lag_seconds", barrier.asOfMillis()));
    return epoch;
  }

  void retried() {
    metrics.own().add("retries_total", 1);
  }

  void surveyIfDue(Session session) {
    if (nanos.getAsLong() - surveyedNanos < SURVEY_NANOS) {
      return;
    }
    surveyedNanos = nanos.getAsLong();
    metrics.keepOnly(
        session.query(
            """
            select source_schema, source_table, state = 'waiting' and reason not in (?, ?) and not starts_with(reason, ?), rows_read, rows_estimated,
              case when needs_tending then json_array_length(detail::json -> 'holds') else 0 end, (extract(epoch from synced_at) * 1000)::int8
            from pgsluice._sluice_streams where sink = ? and prefix = ? and state <> 'gone'\
            """,
            this::show,
            Notice.QUEUED,
            Notice.QUEUED_AGAIN,
            Notice.PAUSED,
            sink,
            prefix));
  }

  @Override
  public void close() {
    metrics.close();
  }

  private TableName show(ResultSet row) throws SQLException {
    TableName table = new TableName(row.getString(1), row.getString(2));
    Meter meter = metrics.of(table);
    meter.set("waiting", row.getBoolean(3) ? 1 : 0);
    meter.set("read_rows", row.getDouble(4));
    meter.set("read_rows_estimated", row.getDouble(5));
    meter.set("holds", row.getDouble(6));
    if (row.getLong(7) == 0) {
      meter.remove("sync_age_seconds");
    } else {
      meter.age("sync_age_seconds", row.getLong(7));
    }
    return table;
  }
}

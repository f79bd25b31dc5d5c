package io.pgsluice.source.slot;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.failure.SqlFailures;
import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.pgoutput.PgOutputDecoder;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Transition;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;
import org.postgresql.replication.fluent.logical.ChainedLogicalStreamBuilder;

/** The slot's stream. One thread polls; others may confirm, keep it alive and close it. */
public final class LogStream {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
  private static final int POLL_BYTES = 256 << 10;

  /** A few of the reports that go out each second. */
  private static final long LEAST_TIMEOUT_MILLIS = 4000;

  private final PGReplicationStream stream;
  private final ReentrantLock connection = new ReentrantLock();
  private final PgOutputDecoder decoder = new PgOutputDecoder();
  private Lsn received;
  private Lsn confirmed = Lsn.ZERO;

  public LogStream(Session replication, SourceConfig config, Lsn start) {
    // The server frees the slot of a frozen worker after this long.
    replication.execute("set wal_sender_timeout = " + patienceMillis(config));
    // Postgres' own check of such bytes would stop the stream for good, and name no table.
    if ("SQL_ASCII".equals(replication.driver().getParameterStatus("server_encoding"))) {
      replication.execute("set client_encoding = 'SQL_ASCII'");
    }
    ChainedLogicalStreamBuilder builder =
        replication
            .driver()
            .getReplicationAPI()
            .replicationStream()
            .logical()
            .withSlotName(config.slot())
            .withStartPosition(LogSequenceNumber.valueOf(start.value()))
            .withSlotOption("proto_version", 1)
            // The driver puts option values between quotes as they are.
            .withSlotOption("publication_names", Sql.name(config.publication()).replace("'", "''"))
            // Automatic flushing would confirm changes that are not in Kafka yet.
            .withAutomaticFlush(false)
            .withStatusInterval(1, TimeUnit.SECONDS);
    try {
      stream = builder.start();
    } catch (SQLException e) {
      throw SqlFailures.classify(e).during("Cannot stream from slot " + config.slot());
    }
    received = start;
  }

  /** How long the server waits for a silent run before another may take over. */
  public static long patienceMillis(SourceConfig config) {
    return Math.max(LEAST_TIMEOUT_MILLIS, config.settings().dsn().timeout().toMillis());
  }

  public void follow(List<SourceTable> tables, List<Transition> pending) {
    decoder.follow(tables, pending);
  }

  /** What has arrived, up to any {@link LogEvent.Unsure}. Takes a few milliseconds at most. */
  public List<LogEvent> poll() {
    List<LogEvent> events = new ArrayList<>();
    Consumer<LogEvent> out = events::add;
    long deadline = System.nanoTime() + POLL_NANOS;
    connection.lock();
    try {
      long bytes = 0;
      decoder.resume(out);
      while (bytes < POLL_BYTES
          && (events.isEmpty() || !(events.get(events.size() - 1) instanceof LogEvent.Unsure))
          && System.nanoTime() < deadline) {
        ByteBuffer message = stream.readPending();
        if (message == null) {
          noteIdlePosition(out);
          break;
        }
        bytes += message.remaining();
        decoder.decode(message, out);
      }
      return events;
    } catch (SQLException e) {
      throw SqlFailures.classify(e).during("Cannot read the log");
    } finally {
      connection.unlock();
    }
  }

  public synchronized Lsn confirmed() {
    return confirmed;
  }

  /** Lets the server discard the log before a position that Connect has stored. */
  public synchronized void confirm(Lsn stored) {
    confirmed = confirmed.max(stored);
    LogSequenceNumber signed = LogSequenceNumber.valueOf(Slot.sign(confirmed).value());
    stream.setFlushedLSN(signed);
    stream.setAppliedLSN(signed);
  }

  /** Polling reports to the server by itself; this stands in while Kafka holds the poller up. */
  public void keepAlive() {
    if (connection.tryLock()) {
      try {
        stream.forceUpdateStatus();
      } catch (SQLException e) {
        throw SqlFailures.classify(e).during("Cannot report to the source");
      } finally {
        connection.unlock();
      }
    }
  }

  /** The driver's position follows keepalives, but means something only between transactions. */
  private void noteIdlePosition(Consumer<LogEvent> out) {
    if (stream.isClosed()) {
      throw SluiceException.retriable("The source ended the replication stream");
    }
    Lsn position = new Lsn(stream.getLastReceiveLSN().asLong());
    if (!decoder.inTransaction() && received.before(position)) {
      received = position;
      out.accept(new LogEvent.Reached(position, 0));
    }
  }
}

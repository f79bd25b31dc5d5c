package io.pgsluice.sink;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.sink.apply.DeadLetters;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.wire.Conversion;
import io.pgsluice.wire.Envelope;
import io.pgsluice.wire.RowEncoder;
import io.pgsluice.wire.Stamp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Sends rejected rows to Connect's dead-letter topic. A row is rejected long after its record has
 * gone, often in another task, so the record is made again.
 */
final class ConnectDeadLetters implements DeadLetters {
  private static final int MOST_UNCONFIRMED = 1000;
  private static final int ATTEMPTS = 8;
  private static final String SIZE_REMEDY =
      " For a large row, raise producer.override.max.request.size on the sink and max.message.bytes"
          + " on that topic";

  private final ErrantRecordReporter reporter;
  private final Conversion conversion;
  private final String prefix;
  private final Map<String, RowEncoder> encoders = new HashMap<>();
  private final List<Future<Void>> unconfirmed = new ArrayList<>();
  private long count;

  ConnectDeadLetters(ErrantRecordReporter reporter, Conversion conversion, String prefix) {
    this.conversion = conversion;
    this.reporter = reporter;
    this.prefix = prefix;
  }

  @Override
  public void add(
      Change change, Stamp stamp, Partition partition, long offset, RuntimeException cause) {
    long now = System.currentTimeMillis();
    SchemaAndValue value =
        encoders
            .computeIfAbsent(
                stamp.definition(), id -> conversion.encoder(prefix, change.definition()))
            .value(Envelope.of(change, stamp, now));
    // No key: the sink's key converter need not be one that can write a struct.
    SinkRecord record =
        new SinkRecord(
            partition.topic(),
            partition.number(),
            null,
            null,
            value.schema(),
            value.value(),
            offset,
            now,
            TimestampType.CREATE_TIME);
    unconfirmed.add(send(record, cause));
    count++;
    if (unconfirmed.size() >= MOST_UNCONFIRMED) {
      flush();
    }
  }

  /** Takes a record as it came, and waits until it is in Kafka. */
  void sendNow(SinkRecord record, RuntimeException cause) {
    unconfirmed.add(send(record, cause));
    flush();
  }

  @Override
  public long count() {
    return count;
  }

  @Override
  public void flush() {
    try {
      for (Future<Void> sent : unconfirmed) {
        sent.get();
      }
    } catch (ExecutionException e) {
      String message = "A rejected row did not reach the dead-letter topic: " + e.getCause();
      throw e.getCause() instanceof org.apache.kafka.common.errors.RetriableException
          ? SluiceException.retriable(message)
          : SluiceException.fatal(message + SIZE_REMEDY);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw SluiceException.retriable("The task is stopping");
    } finally {
      unconfirmed.clear();
    }
  }

  /**
   * Connect reports a send that has failed at once as it does one that has succeeded at once, so
   * only one that is still under way proves anything.
   */
  private Future<Void> send(SinkRecord record, RuntimeException cause) {
    // The task's appliers share one converter.
    synchronized (reporter) {
      for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        Future<Void> sent = reporter.report(record, cause);
        if (!sent.isDone()) {
          return sent;
        }
      }
    }
    throw SluiceException.fatal(
        "The producer refuses a rejected row for the dead-letter topic; the worker's log says why."
            + SIZE_REMEDY);
  }
}

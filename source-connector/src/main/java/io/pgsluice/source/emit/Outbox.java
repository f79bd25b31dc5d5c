package io.pgsluice.source.emit;

import io.pgsluice.control.Barrier;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.metrics.Metrics;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.wire.ControlRecords;
import io.pgsluice.wire.Conversion;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands records from the run's thread to Connect's, and releases each barrier once its batch is
 * acknowledged.
 *
 * <p><b>Bounded:</b> a record counts against a budget from {@link #add} until its acknowledgement,
 * and a barrier until it is polled.
 */
public final class Outbox {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
  private static final long STALL_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final long BUDGET = 8 << 20;
  private static final int MOST_PER_POLL = 2048;
  private static final long POLL_MILLIS = 200;

  private record Closed(Tally tally, Barrier barrier, ResumePoint resumePoint) {
    long weight() {
      return 512 + 64L * resumePoint.tables().size();
    }
  }

  /** Connect passes the same object back with the acknowledgement. */
  private static final class Tracked extends SourceRecord {
    final Outgoing outgoing;

    Tracked(Map<String, ?> source, Map<String, ?> offset, Outgoing record) {
      super(
          source,
          offset,
          record.topic(),
          record.partition(),
          record.key().schema(),
          record.key().value(),
          record.value().schema(),
          record.value().value());
      this.outgoing = record;
    }

    /**
     * In exactly-once mode Connect acknowledges equal records, such as two tombstones, only once.
     */
    @Override
    public boolean equals(@Nullable Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(this);
    }
  }

  private final Map<String, String> source;
  private final String controlTopic;
  private final Conversion conversion;
  private final TopicQueues records = new TopicQueues();
  private final Deque<Closed> barriers = new ArrayDeque<>();
  private final Checkpoints checkpoints = new Checkpoints();
  private final Metrics metrics;
  private Map<String, ?> carried = checkpoints.offset();
  private long inFlight;
  private boolean acknowledged;
  private long quietSinceNanos;
  private @Nullable RuntimeException failure;
  private boolean stopped;

  public Outbox(SourceConfig config, Metrics metrics) {
    source = sourcePartition(config.prefix());
    this.metrics = metrics;
    controlTopic = ControlRecords.topic(config.prefix());
    conversion = Conversion.ofValues(config.settings());
  }

  /** One entry only: its JSON is the offset's key, and a larger map has no fixed order. */
  public static Map<String, String> sourcePartition(String prefix) {
    return Map.of("prefix", prefix);
  }

  synchronized void add(List<Outgoing> added) {
    awaitRoom();
    for (Outgoing record : added) {
      record.tally().expect(record.weight());
      inFlight += record.weight();
      records.add(record);
    }
    notifyAll();
  }

  synchronized void close(Tally tally, Barrier barrier, ResumePoint resumePoint) {
    awaitRoom();
    Closed closed = new Closed(tally, barrier, resumePoint);
    barriers.add(closed);
    inFlight += closed.weight();
    notifyAll();
  }

  public Metrics metrics() {
    return metrics;
  }

  public Checkpoints checkpoints() {
    return checkpoints;
  }

  /** Drops what a failed run left. */
  public synchronized void begin(String run, ResumePoint start) {
    records.take(Integer.MAX_VALUE, record -> inFlight -= record.weight());
    barriers.forEach(closed -> inFlight -= closed.weight());
    barriers.clear();
    checkpoints.begin(run, start);
  }

  /** Waits a moment for something to poll, and never for acknowledgements. */
  public synchronized void awaitRecords() {
    if (records.isEmpty() && !barrierReady() && failure == null) {
      pause(POLL_MILLIS);
    }
  }

  public synchronized List<SourceRecord> poll() {
    if (failure != null) {
      throw failure;
    }
    Map<String, ?> offset = checkpoints.offset();
    List<SourceRecord> polled = new ArrayList<>();
    while (barrierReady()) {
      Closed closed = barriers.remove();
      inFlight -= closed.weight();
      notifyAll();
      SchemaAndValue value =
          conversion.of(ControlRecords.of(closed.tally().complete(closed.barrier())));
      SourceRecord barrier =
          new SourceRecord(source, offset, controlTopic, 0, value.schema(), value.value());
      checkpoints.sent(barrier, closed.resumePoint());
      polled.add(barrier);
      closed.tally().count(metrics);
      metrics.own().age("lag_seconds", closed.barrier().asOfMillis());
    }
    warnIfStalled();
    records.take(MOST_PER_POLL, record -> polled.add(new Tracked(source, offset, record)));
    // Connect stores no offset without a record.
    if (polled.isEmpty() && !offset.equals(carried)) {
      polled.add(new SourceRecord(source, offset, controlTopic, 0, null, null));
    }
    carried = offset;
    return polled;
  }

  /** {@code where} is null if a transform dropped the record. */
  public synchronized void acknowledge(SourceRecord record, @Nullable RecordMetadata where) {
    if (record.value() != null && (where == null || !where.topic().equals(record.topic()))) {
      // Its batch stays open, so no barrier and no resume point gets past it.
      fail(
          SluiceException.fatal(
              "A transform dropped or rerouted a record of "
                  + record.topic()
                  + ", which sinks would miss. Remove the transform from the source"));
    } else if (record instanceof Tracked tracked) {
      acknowledged = true;
      Outgoing outgoing = tracked.outgoing;
      outgoing.tally().acknowledge(outgoing, where);
      boolean roomMade = inFlight > BUDGET && inFlight - outgoing.weight() <= BUDGET;
      inFlight -= outgoing.weight();
      if (roomMade || outgoing.tally().settled()) {
        notifyAll();
      }
    } else {
      checkpoints.acknowledge(record);
    }
  }

  /** Makes the next poll throw. */
  public synchronized void fail(RuntimeException cause) {
    if (failure == null) {
      failure = cause;
    }
    notifyAll();
  }

  public synchronized void stop() {
    stopped = true;
    metrics.close();
    notifyAll();
  }

  /** Loud: the producer retries without end, and the task goes on showing as running. */
  private void warnIfStalled() {
    if (inFlight == 0 || acknowledged || !records.isEmpty()) {
      acknowledged = false;
      quietSinceNanos = System.nanoTime();
    } else if (System.nanoTime() - quietSinceNanos > STALL_NANOS) {
      LOG.warn(
          "Kafka has acknowledged no record for a minute, so all tables wait. See the producer's"
              + " warnings; restarting the task loses nothing");
      quietSinceNanos = System.nanoTime();
    }
  }

  private void awaitRoom() {
    while (inFlight > BUDGET && !stopped) {
      pause(0);
    }
  }

  private boolean barrierReady() {
    return !barriers.isEmpty() && barriers.element().tally().settled();
  }

  @SuppressWarnings("WaitNotInLoop") // Callers check again.
  private void pause(long millis) {
    try {
      wait(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      stopped = true;
    }
  }
}

package io.pgsluice.source;

import static java.util.Objects.requireNonNull;

import io.pgsluice.config.Problems;
import io.pgsluice.config.Version;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.metrics.Metrics;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.emit.Bulletin;
import io.pgsluice.source.emit.Outbox;
import io.pgsluice.source.emit.StoredOffsets;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.run.Pipeline;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** Adapts Connect's lifecycle to the pipeline, which runs on threads of its own. */
public final class PostgresSourceTask extends SourceTask {
  private final Function<Map<String, ?>, ResumePoint> offsets = ResumePoint.reader();
  private @Nullable Outbox outbox;
  private @Nullable Bulletin bulletin;
  private @Nullable Pipeline pipeline;

  @Override
  public String version() {
    return Version.current();
  }

  @Override
  public void start(Map<String, String> properties) {
    Problems problems = new Problems();
    SourceConfig config = new SourceConfig(properties, problems);
    problems.throwIfAny();
    outbox =
        new Outbox(
            config, new Metrics("source", config.settings().connect("name"), config.prefix()));
    bulletin = new Bulletin(config, InstantSource.system());
    pipeline = new Pipeline(config, outbox, bulletin, () -> storedOffset(config.prefix()));
    pipeline.start();
  }

  @Override
  public @Nullable List<SourceRecord> poll() {
    requireNonNull(outbox).awaitRecords();
    List<SourceRecord> records = outbox.poll();
    // First, so that no resume point is stored ahead of the mark that guards it.
    records.addAll(0, requireNonNull(bulletin).due());
    return records.isEmpty() ? null : records;
  }

  @Override
  public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
    requireNonNull(outbox).acknowledge(record, metadata);
  }

  @Override
  public void stop() {
    if (pipeline != null) {
      pipeline.stop();
    }
  }

  private Optional<ResumePoint> storedOffset(String prefix) {
    StoredOffsets stored =
        new StoredOffsets(
            partition -> Optional.ofNullable(context.offsetStorageReader().offset(partition)));
    try {
      return stored
          .of(prefix)
          .map(offsets)
          .or(
              () -> {
                requireNonNull(bulletin).follows(stored.marked());
                return stored.inheritedBy(prefix);
              });
    } catch (ConnectException e) {
      throw SluiceException.retriable("Cannot read Connect's stored offsets: " + e.getMessage());
    }
  }
}

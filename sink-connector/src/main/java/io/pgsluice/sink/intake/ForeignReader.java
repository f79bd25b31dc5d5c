package io.pgsluice.sink.intake;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.stage.Load;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.Segment;
import io.pgsluice.wire.Stamp;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Adds the records that pgsluice did not write to a load. */
final class ForeignReader {
  private final SinkConfig config;
  private final BiConsumer<SinkRecord, RuntimeException> rejected;

  /** By the topic after any transform, which names the table. */
  private final Map<String, ForeignDecoder> decoders = new HashMap<>();

  private volatile boolean used;

  ForeignReader(SinkConfig config, BiConsumer<SinkRecord, RuntimeException> rejected) {
    this.config = config;
    this.rejected = rejected;
  }

  boolean used() {
    return used;
  }

  void read(SinkRecord record, @Nullable Object value, Partition partition, Load load) {
    long offset = record.originalKafkaOffset();
    ForeignDecoder decoder =
        decoders.computeIfAbsent(
            record.topic(), topic -> new ForeignDecoder(config, SinkConfig.foreignTable(topic)));
    try {
      decoder
          .decode(record, value)
          .ifPresent(
              change -> {
                used = true;
                load.addDefinition(change.definition());
                load.addRow(
                    partition,
                    offset,
                    new Stamp(change.definition().id(), Segment.NO_BATCH, offset),
                    Optional.of(change));
              });
    } catch (Misfit e) {
      decoder.revert();
      reject(record, SluiceException.fatal(String.valueOf(e.getMessage())));
    }
  }

  void reject(SinkRecord record, SluiceException cause) {
    if (!config.keepsDeadLetters()) {
      throw cause;
    }
    rejected.accept(record, cause);
  }
}

package io.pgsluice.sink.intake;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.stage.Load;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.StageWriter;
import io.pgsluice.wire.ControlRecords;
import io.pgsluice.wire.RowDecoder;
import io.pgsluice.wire.Stamp;
import java.time.DateTimeException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Adds Connect's records to a load. */
final class RecordReader {
  private final SinkConfig config;
  private final StageWriter stage;
  private final Map<String, RowDecoder> decoders = new HashMap<>();

  RecordReader(SinkConfig config, StageWriter stage) {
    this.config = config;
    this.stage = stage;
  }

  /** Returns the id of the definition that the record has to wait for, if any. */
  Optional<String> read(SinkRecord record, Partition partition, Load load) {
    Object value = record.value();
    long offset = record.originalKafkaOffset();
    try {
      return value == null ? Optional.empty() : read(value, partition, offset, load);
    } catch (SluiceException e) {
      throw e.retriable() ? e : e.during(place(partition, offset));
    } catch (ClassCastException
        | IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException
        | DateTimeException e) {
      // Not chained: these quote the value.
      throw SluiceException.fatal(
          place(partition, offset)
              + ": a field does not fit the table's definition. Use the source's converter"
              + " settings, and no transform that changes values");
    }
  }

  boolean knows(String definition) {
    return decoder(definition) != null;
  }

  private Optional<String> read(Object value, Partition partition, long offset, Load load) {
    Stamp stamp = RowDecoder.stamp(value).orElse(null);
    if (stamp == null) {
      if (!ControlRecords.read(
          value,
          load::addDefinition,
          barrier -> load.addBarrier(partition, offset, barrier),
          load::addReport)) {
        throw SluiceException.fatal(
            "It is not a record of pgsluice's source. Give the sink the source's converter"
                + " settings, and only that source's topics");
      }
      return Optional.empty();
    }
    RowDecoder decoder = decoders.get(stamp.definition());
    if (decoder == null) {
      String controlTopic = ControlRecords.topic(RowDecoder.prefix(value));
      if (!config.subscribes(controlTopic)) {
        throw SluiceException.fatal(
            "Its barriers are on "
                + controlTopic
                + ", which the sink does not read. Add it to topics or topics.regex");
      }
      decoder = decoder(stamp.definition());
    }
    if (decoder == null) {
      return Optional.of(stamp.definition());
    }
    load.addRow(partition, offset, stamp, decoder.decode(value));
    return Optional.empty();
  }

  private @Nullable RowDecoder decoder(String definition) {
    return decoders.computeIfAbsent(
        definition, id -> stage.definition(id).map(RowDecoder::new).orElse(null));
  }

  private static String place(Partition partition, long offset) {
    return "Cannot take the record at offset "
        + offset
        + " of "
        + partition.topic()
        + "-"
        + partition.number();
  }
}

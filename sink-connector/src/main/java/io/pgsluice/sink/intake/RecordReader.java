package io.pgsluice.sink.intake;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.stage.Load;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.StageWriter;
import io.pgsluice.wire.ControlRecords;
import io.pgsluice.wire.Conversion;
import io.pgsluice.wire.Frame;
import io.pgsluice.wire.JsonShortcut;
import io.pgsluice.wire.JsonValues;
import io.pgsluice.wire.RowDecoder;
import io.pgsluice.wire.Stamp;
import java.time.DateTimeException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Adds Connect's records to a load. */
final class RecordReader {
  private final SinkConfig config;
  private final StageWriter stage;
  private final boolean takesBytes;

  private final Map<String, RowDecoder> decoders = new HashMap<>();

  /** For the definition of each topic's latest row. */
  private final Map<String, JsonShortcut> shortcuts = new HashMap<>();

  /** Whether each topic is written by a source of ours, as far as is known. */
  private final Map<String, Boolean> ours = new HashMap<>();

  private final ForeignReader foreign;

  RecordReader(SinkConfig config, StageWriter stage, ForeignReader foreign) {
    this.foreign = foreign;
    this.config = config;
    this.stage = stage;
    this.takesBytes = Conversion.ofValues(config.settings()) == Conversion.OWN;
  }

  /** Returns the id of the definition that the record has to wait for, if any. */
  Optional<String> read(SinkRecord record, Partition partition, Load load) {
    Object value = record.value();
    long offset = record.originalKafkaOffset();
    try {
      if (takesBytes && value instanceof byte[] bytes) {
        if (Frame.marks(bytes)) {
          return read(Frame.read(bytes), partition, offset, load);
        }
        JsonShortcut shortcut = shortcuts.get(partition.topic());
        Optional<JsonShortcut.Stamped> row =
            shortcut == null ? Optional.empty() : shortcut.read(bytes);
        if (row.isPresent()) {
          load.addRow(partition, offset, row.get().stamp(), Optional.of(row.get().change()));
          return Optional.empty();
        }
        return readJson(record, bytes, partition, load);
      }
      return read(record, value, partition, load);
    } catch (SluiceException e) {
      throw e.retriable() ? e : e.during(partition.cannotTake(offset));
    } catch (ClassCastException
        | IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException
        | DateTimeException e) {
      // Not chained: these quote the value.
      throw SluiceException.fatal(
          partition.cannotTake(offset)
              + ": a field does not fit the table's definition. Use the source's converter"
              + " settings, and no transform that changes values");
    }
  }

  boolean knows(String definition) {
    return decoder(definition) != null;
  }

  private Optional<String> read(Frame frame, Partition partition, long offset, Load load) {
    if (decoder(frame.stamp(), frame::prefix) == null) {
      return Optional.of(frame.stamp().definition());
    }
    load.addFrame(partition, offset, frame);
    return Optional.empty();
  }

  private Optional<String> readJson(
      SinkRecord record, byte[] bytes, Partition partition, Load load) {
    Object value;
    try {
      value = ours(partition) ? JsonValues.read(bytes) : JsonValues.readExactly(bytes);
    } catch (SluiceException e) {
      if (e.retriable() || ours(partition)) {
        throw e;
      }
      foreign.reject(record, e);
      return Optional.empty();
    }
    return read(
        record,
        !ours(partition) && value != null && RowDecoder.stamp(value).isPresent()
            ? JsonValues.read(bytes)
            : value,
        partition,
        load);
  }

  private boolean ours(Partition partition) {
    return ours.computeIfAbsent(partition.topic(), stage::ours);
  }

  private Optional<String> read(
      SinkRecord record, @Nullable Object value, Partition partition, Load load) {
    long offset = record.originalKafkaOffset();
    Stamp stamp = value == null ? null : RowDecoder.stamp(value).orElse(null);
    if (value == null || stamp == null) {
      if (value != null
          && ControlRecords.read(
              value,
              load::addDefinition,
              barrier -> load.addBarrier(partition, offset, barrier),
              load::addReport)) {
        ours.put(partition.topic(), true);
      } else if (!ours(partition)) {
        foreign.read(record, value, partition, load);
      } else if (value != null) {
        throw SluiceException.fatal(
            "It is not a record of pgsluice's source, whose topic it is on. Give the sink the"
                + " source's converter settings, in the connector's own configuration, and no"
                + " transform that changes values");
      }
      return Optional.empty();
    }
    ours.put(partition.topic(), true);
    RowDecoder decoder = decoder(stamp, () -> RowDecoder.prefix(value));
    if (decoder == null) {
      return Optional.of(stamp.definition());
    }
    load.addRow(partition, offset, stamp, decoder.decode(value));
    JsonShortcut shortcut = shortcuts.get(partition.topic());
    if (takesBytes && (shortcut == null || !shortcut.reads(stamp.definition()))) {
      shortcuts.put(
          partition.topic(), new JsonShortcut(RowDecoder.prefix(value), decoder.definition()));
    }
    return Optional.empty();
  }

  private @Nullable RowDecoder decoder(Stamp stamp, Supplier<String> prefix) {
    RowDecoder known = decoders.get(stamp.definition());
    if (known != null) {
      return known;
    }
    String controlTopic = ControlRecords.topic(prefix.get());
    if (!config.subscribes(controlTopic)) {
      throw SluiceException.fatal(
          "Its barriers are on "
              + controlTopic
              + ", which the sink does not read. Add it to topics or topics.regex");
    }
    return decoder(stamp.definition());
  }

  private @Nullable RowDecoder decoder(String definition) {
    return decoders.computeIfAbsent(
        definition, id -> stage.definition(id).map(RowDecoder::new).orElse(null));
  }
}

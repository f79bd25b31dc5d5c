package io.pgsluice.source.emit;

import io.pgsluice.config.Settings;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a row that is too large for one record, since the producer's own error would not name its
 * table.
 */
final class RecordLimit {
  private static final String PRODUCER = "producer.override.max.request.size";
  private static final String TOPIC = "topic.creation.default.max.message.bytes";
  private static final long PRODUCER_DEFAULT = 1 << 20;

  /** JSON spends six bytes on a control character. */
  private static final int WORST_GROWTH = 6;

  private static final int KAFKA_OVERHEAD = 64;

  private final long limit;

  RecordLimit(Settings settings) {
    limit =
        Math.min(
            number(settings, PRODUCER, PRODUCER_DEFAULT), number(settings, TOPIC, Long.MAX_VALUE));
  }

  long bytes() {
    return limit;
  }

  /** {@code weight} is about the size of the value. */
  void check(TableName table, SchemaAndValue key, SchemaAndValue value, long weight) {
    if (weight * WORST_GROWTH * 2 < limit) {
      return;
    }
    long size = size(key) + size(value);
    if (size > limit) {
      throw SluiceException.fatal(
          "A row of "
              + table
              + " needs a record of about "
              + size
              + " bytes, and the limit is "
              + limit
              + ". Raise "
              + PRODUCER
              + " and "
              + TOPIC
              + ", and max.message.bytes on the topic if it exists. Or use packed records, which"
              + " have no such limit. Nothing was skipped");
    }
  }

  private static long size(SchemaAndValue part) {
    return part.value() instanceof byte[] bytes
        ? bytes.length + KAFKA_OVERHEAD
        : jsonSize(part.value());
  }

  /** At least what JsonConverter writes for it, schema included. */
  private static long jsonSize(@Nullable Object value) {
    if (value instanceof Struct struct) {
      return 512
          + struct.schema().fields().stream()
              .mapToLong(field -> 320 + 3L * field.name().length() + jsonSize(struct.get(field)))
              .sum();
    }
    if (value instanceof String text) {
      return text.chars().mapToLong(RecordLimit::jsonSize).sum();
    }
    return value instanceof byte[] bytes ? bytes.length * 4L / 3 : 0;
  }

  private static long jsonSize(int character) {
    if (character == '"'
        || character == '\\'
        || character == '\n'
        || character == '\t'
        || character == '\r') {
      return 2;
    }
    if (character < 0x20 || Character.isSurrogate((char) character)) {
      return WORST_GROWTH;
    }
    return character < 0x80 ? 1 : character < 0x800 ? 2 : 3;
  }

  private static long number(Settings settings, String name, long fallback) {
    return settings.connect(name).matches("\\d{1,18}")
        ? Long.parseLong(settings.connect(name))
        : fallback;
  }
}

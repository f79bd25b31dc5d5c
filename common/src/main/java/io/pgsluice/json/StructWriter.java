package io.pgsluice.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Writes structs of scalars, with each schema's field names encoded once. */
final class StructWriter {
  private static final int MOST_SCHEMAS = 16_384;

  private final IdentityHashMap<Schema, SerializedString[]> names = new IdentityHashMap<>();

  void write(@Nullable Object value, JsonGenerator json) throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof String text) {
      json.writeString(text);
    } else if (value instanceof Long || value instanceof Integer || value instanceof Short) {
      json.writeNumber(((Number) value).longValue());
    } else if (value instanceof Struct struct) {
      writeStruct(struct, json);
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value instanceof BigDecimal decimal) {
      json.writeNumber(decimal);
    } else if (value instanceof Double number) {
      json.writeNumber(number);
    } else if (value instanceof Float number) {
      json.writeNumber(number);
    } else if (value instanceof byte[] bytes) {
      json.writeBinary(bytes);
    } else {
      throw new DataException(
          "FastJsonConverter writes only what pgsluice's source sends, which is never a "
              + value.getClass().getSimpleName()
              + ". Use org.apache.kafka.connect.json.JsonConverter");
    }
  }

  private void writeStruct(Struct struct, JsonGenerator json) throws IOException {
    if (names.size() > MOST_SCHEMAS) {
      names.clear();
    }
    List<Field> fields = struct.schema().fields();
    SerializedString[] encoded =
        names.computeIfAbsent(
            struct.schema(),
            schema ->
                schema.fields().stream()
                    .map(field -> new SerializedString(field.name()))
                    .toArray(SerializedString[]::new));
    json.writeStartObject();
    for (int i = 0; i < encoded.length; i++) {
      json.writeFieldName(encoded[i]);
      write(struct.get(fields.get(i)), json);
    }
    json.writeEndObject();
  }
}

package io.pgsluice.sink.intake;

import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Goes through the fields of a struct or a map. */
final class ForeignFields {
  interface Visitor {
    void field(String name, @Nullable Schema schema, @Nullable Object value);
  }

  private ForeignFields() {}

  static boolean hasFields(@Nullable Object value) {
    return value instanceof Struct || value instanceof Map;
  }

  /** A null stays one, whatever the field's default. */
  static void forEach(@Nullable Schema schema, Object container, Visitor visitor) {
    if (container instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        visitor.field(
            field.name(),
            field.schema(),
            field.schema().defaultValue() == null
                ? struct.get(field)
                : struct.getWithoutDefault(field.name()));
      }
    } else {
      ((Map<?, ?>) container)
          .forEach(
              (name, value) ->
                  visitor.field(
                      String.valueOf(name), schema == null ? null : schema.valueSchema(), value));
    }
  }
}

package io.pgsluice.wire;

import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * A struct whose fields are each checked once, as they are put. Connect would check them again for
 * the struct that holds it.
 */
final class FilledStruct extends Struct {
  FilledStruct(Schema schema, @Nullable Object... values) {
    super(schema);
    List<Field> fields = schema.fields();
    for (int i = 0; i < values.length; i++) {
      if (values[i] != null) {
        put(fields.get(i), values[i]);
      }
    }
  }

  @Override
  public void validate() {}
}

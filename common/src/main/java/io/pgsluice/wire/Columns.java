package io.pgsluice.wire;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.type.ValueCodec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A definition's columns as the fields of row records. */
record Columns(List<String> fields, List<ValueCodec> codecs) {
  static Columns of(TableDefinition definition) {
    return new Columns(AvroNames.fields(definition), ValueCodec.of(definition));
  }

  /** The field's value. Text that the value does not hold goes to {@code exact}. */
  @Nullable Object value(Row row, int column, Map<String, String> exact) {
    String text = row.cell(column);
    if (text == null) {
      return null;
    }
    ValueCodec codec = codecs.get(column);
    Object value = codec.toValue(text);
    if (!codec.survives(text, value)) {
      exact.put(fields.get(column), text);
    }
    return value;
  }

  Object keyValue(Row row, int column) {
    return codecs.get(column).toKeyValue(requireNonNull(row.cell(column)));
  }
}

package io.pgsluice.wire;

import io.pgsluice.model.Change;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Writes row records as structs, for a converter. */
final class StructEncoder implements RowEncoder {
  private final String prefix;
  private final TableDefinition definition;
  private final RowSchemas schemas;
  private final Columns columns;

  StructEncoder(String prefix, TableDefinition definition) {
    this.prefix = prefix;
    this.definition = definition;
    this.schemas = RowSchemas.of(definition);
    this.columns = Columns.of(definition);
  }

  @Override
  public SchemaAndValue key(Row row) {
    @Nullable Object[] values = new Object[definition.key().size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = columns.keyValue(row, definition.key().get(i));
    }
    return filled(schemas.key(), values);
  }

  @Override
  public SchemaAndValue truncationKey() {
    return filled(schemas.key(), new Object[definition.key().size()]);
  }

  @Override
  public SchemaAndValue value(Envelope envelope) {
    Change change = envelope.change();
    Map<String, String> exactBefore = new HashMap<>();
    Map<String, String> exactAfter = new HashMap<>();
    Struct before = row(change.before(), exactBefore);
    Struct after = row(change.after(), exactAfter);
    Struct source =
        new FilledStruct(
            RowSchemas.SOURCE_SCHEMA,
            prefix,
            definition.table().schema(),
            definition.table().name(),
            change.commit().epochMillis(),
            envelope.xid(),
            change.commit().lsn().value());
    return filled(
        schemas.envelope(),
        before,
        after,
        source,
        change.op().code(),
        envelope.nowMillis(),
        envelope.stamp().text(),
        envelope.notes(columns.fields(), exactBefore, exactAfter));
  }

  private @Nullable Struct row(@Nullable Row row, Map<String, String> exact) {
    if (row == null) {
      return null;
    }
    @Nullable Object[] values = new Object[row.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = columns.value(row, i, exact);
    }
    return new FilledStruct(schemas.row(), values);
  }

  private static SchemaAndValue filled(Schema schema, @Nullable Object... values) {
    return new SchemaAndValue(schema, new FilledStruct(schema, values));
  }
}

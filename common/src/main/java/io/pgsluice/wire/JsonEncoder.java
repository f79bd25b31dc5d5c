package io.pgsluice.wire;

import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Change;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.type.ValueCodec;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Writes row records with the bytes that JsonConverter gives their structs, under {@code
 * schemas.enable=false} and {@code decimal.format=NUMERIC}. For one thread.
 */
final class JsonEncoder implements RowEncoder {
  private static final int KEPT_BUFFER_BYTES = 8 << 10;

  private final TableDefinition definition;
  private final Columns columns;
  private final ValueCodec[] codecs;
  private final byte[][] names;
  private final byte[][] keyNames;
  private final byte[] origin;
  private ByteSink out = new ByteSink();

  /** What follows the rows, up to the stamp's sequence. Neighbouring records mostly share it. */
  private byte[] tail = new byte[0];

  private @Nullable Envelope tailOf;

  JsonEncoder(String prefix, TableDefinition definition) {
    this.definition = definition;
    this.columns = Columns.of(definition);
    this.codecs = columns.codecs().toArray(ValueCodec[]::new);
    this.names = JsonNames.of(columns.fields().stream());
    this.keyNames = JsonNames.of(definition.key().stream().map(columns.fields()::get));
    this.origin = JsonNames.origin(prefix, definition.table());
  }

  @Override
  public SchemaAndValue key(Row row) {
    for (int i = 0; i < keyNames.length; i++) {
      int column = definition.key().get(i);
      if (!JsonCells.putVerbatim(row, column, codecs[column], out.put(keyNames[i]))) {
        JsonCells.put(columns.keyValue(row, column), out);
      }
    }
    return finish();
  }

  @Override
  public SchemaAndValue truncationKey() {
    for (byte[] name : keyNames) {
      JsonCells.put(null, out.put(name));
    }
    return finish();
  }

  @Override
  public SchemaAndValue value(Envelope envelope) {
    Map<String, String> exactBefore = new HashMap<>();
    Map<String, String> exactAfter = new HashMap<>();
    row(JsonNames.BEFORE, envelope.change().before(), exactBefore);
    row(JsonNames.AFTER, envelope.change().after(), exactAfter);
    out.put(tail(envelope)).put(Long.toString(envelope.stamp().sequence())).put('"');
    JsonCells.put(
        envelope.notes(columns.fields(), exactBefore, exactAfter), out.put(JsonNames.NOTES));
    return finish();
  }

  private void row(byte[] name, @Nullable Row row, Map<String, String> exact) {
    out.put(name);
    if (row == null) {
      JsonCells.put(null, out);
      return;
    }
    for (int i = 0; i < names.length; i++) {
      if (!JsonCells.putVerbatim(row, i, codecs[i], out.put(names[i]))) {
        JsonCells.put(columns.value(row, i, exact), out);
      }
    }
    (names.length == 0 ? out.put('{') : out).put('}');
  }

  private byte[] tail(Envelope envelope) {
    Change change = envelope.change();
    if (tailOf == null
        || tailOf.change().op() != change.op()
        || tailOf.nowMillis() != envelope.nowMillis()
        || !tailOf.change().commit().equals(change.commit())
        || !tailOf.stamp().batch().equals(envelope.stamp().batch())) {
      ByteSink text = new ByteSink().put(origin);
      JsonCells.put(change.commit().epochMillis(), text.put(JsonNames.COMMIT_MILLIS));
      JsonCells.put(envelope.xid(), text.put(JsonNames.XID));
      JsonCells.put(change.commit().lsn().value(), text.put(JsonNames.LSN));
      JsonCells.put(change.op().code(), text.put('}').put(JsonNames.OP));
      JsonCells.put(envelope.nowMillis(), text.put(JsonNames.SENT_MILLIS));
      tail = text.put(JsonNames.STAMP).put('"').put(envelope.stamp().stem()).toArray();
      // Without its rows, which may be large.
      tailOf =
          Envelope.of(
              new Change(definition, change.op(), null, null, change.commit()),
              envelope.stamp(),
              envelope.nowMillis());
    }
    return tail;
  }

  private SchemaAndValue finish() {
    byte[] bytes = out.put('}').toArray();
    out.clear();
    if (bytes.length > KEPT_BUFFER_BYTES) {
      out = new ByteSink();
    }
    return Conversion.bytes(bytes);
  }
}

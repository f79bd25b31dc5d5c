package io.pgsluice.wire;

import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Json;
import io.pgsluice.model.Key;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.type.ValueCodec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Writes the changes of one table definition as record keys and values. */
public final class RowEncoder {
  private final String prefix;
  private final TableDefinition definition;
  private final RowSchemas schemas;
  private final List<String> fields;
  private final List<ValueCodec> codecs;

  public RowEncoder(String prefix, TableDefinition definition) {
    this.prefix = prefix;
    this.definition = definition;
    this.schemas = RowSchemas.of(definition);
    this.fields = AvroNames.fields(definition);
    this.codecs = definition.columns().stream().map(ValueCodec::of).toList();
  }

  /** Null for a keyless table. */
  public @Nullable Struct key(Row row) {
    Schema schema = schemas.key();
    if (schema == null) {
      return null;
    }
    List<String> cells = definition.keyOf(row).cells();
    Struct key = new Struct(schema);
    for (int i = 0; i < cells.size(); i++) {
      key.put(schema.fields().get(i), codecs.get(definition.key().get(i)).toKeyValue(cells.get(i)));
    }
    return key;
  }

  /** All nulls, which no row's key is: a compacted topic takes no record without a key. */
  public @Nullable Struct truncationKey() {
    Schema schema = schemas.truncationKey();
    return schema == null ? null : new Struct(schema);
  }

  public Struct value(Change change, Stamp stamp, long nowMillis) {
    return envelope(change, stamp, nowMillis, null, null);
  }

  /** The first half of a key change. */
  public Struct deleteOfOldKey(Change change, Stamp stamp, long nowMillis) {
    return envelope(
        new Change(definition, Op.DELETE, change.before(), null, change.commit()),
        stamp,
        nowMillis,
        null,
        change.newKey());
  }

  /** The second half of a key change. */
  public Struct createOfNewKey(Change change, Stamp stamp, long nowMillis) {
    return envelope(
        new Change(definition, Op.CREATE, null, change.after(), change.commit()),
        stamp,
        nowMillis,
        change.oldKey(),
        null);
  }

  private Struct envelope(
      Change change, Stamp stamp, long nowMillis, @Nullable Key oldKey, @Nullable Key newKey) {
    Map<String, String> exactBefore = new HashMap<>();
    Map<String, String> exactAfter = new HashMap<>();
    Struct before = row(change.before(), exactBefore);
    Struct after = row(change.after(), exactAfter);
    List<String> unchanged =
        after != null && change.newRow().partial()
            ? change.newRow().unchangedColumns().stream().mapToObj(fields::get).toList()
            : List.of();
    boolean plain =
        exactBefore.isEmpty()
            && exactAfter.isEmpty()
            && unchanged.isEmpty()
            && oldKey == null
            && newKey == null;
    String notes =
        plain ? null : Json.write(new Notes(exactBefore, exactAfter, unchanged, oldKey, newKey));
    Commit commit = change.commit();
    Struct source =
        new FilledStruct(
            RowSchemas.SOURCE_SCHEMA,
            prefix,
            definition.table().schema(),
            definition.table().name(),
            commit.epochMillis(),
            change.op() == Op.READ ? null : commit.xid(),
            commit.lsn().value());
    return new FilledStruct(
        schemas.envelope(),
        before,
        after,
        source,
        change.op().code(),
        nowMillis,
        stamp.text(),
        notes);
  }

  private @Nullable Struct row(@Nullable Row row, Map<String, String> exact) {
    if (row == null) {
      return null;
    }
    @Nullable Object[] values = new Object[row.size()];
    for (int i = 0; i < values.length; i++) {
      String text = row.cell(i);
      if (text != null) {
        values[i] = codecs.get(i).toValue(text);
        if (!codecs.get(i).survives(text, values[i])) {
          exact.put(fields.get(i), text);
        }
      }
    }
    return new FilledStruct(schemas.row(), values);
  }
}

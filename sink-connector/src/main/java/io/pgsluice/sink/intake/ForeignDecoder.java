package io.pgsluice.sink.intake;

import static java.util.Objects.requireNonNull;

import io.pgsluice.config.ColumnPattern;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Op;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.stage.ForeignRole;
import io.pgsluice.wire.Conversion;
import io.pgsluice.wire.Fields;
import io.pgsluice.wire.JsonValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads one table's foreign records as changes: Debezium's envelopes, plain structs and maps, and
 * tombstones.
 */
final class ForeignDecoder {
  /** The column for a record key that has no fields. */
  private static final String WHOLE_KEY = "record_key";

  private final ForeignShape shape;
  private final List<ColumnPattern> namedKey;
  private final boolean appends;
  private final boolean keysAreBytes;
  private boolean envelopes;

  ForeignDecoder(SinkConfig config, TableName table) {
    shape = new ForeignShape(config, table);
    namedKey = config.settings().get(SinkConfig.KEY, table);
    appends = config.asksToAppend(table);
    keysAreBytes = Conversion.ofKeys(config.settings()) == Conversion.OWN;
  }

  /**
   * {@code value} is the record's, parsed if it came as bytes. Empty if the record changes no row.
   */
  Optional<Change> decode(SinkRecord record, @Nullable Object value) {
    if (value == null) {
      return record.key() == null ? Optional.empty() : tombstone(record);
    }
    requireFields(value, "value");
    if (!(Fields.get(value, "op") instanceof String code && envelope(value))) {
      ForeignRole role =
          role(record) == ForeignRole.NEW_KEY ? ForeignRole.NEW_KEY : ForeignRole.PLAIN;
      Change change = change(record, Op.CREATE, null, value, role, !appends);
      return Optional.of(
          change.newRow().partial() && role == ForeignRole.PLAIN
              ? new Change(change.definition(), Op.UPDATE, null, change.after(), change.commit())
              : change);
    }
    envelopes = true;
    if (code.equals("m")) {
      return Optional.empty();
    }
    Object before = Fields.get(value, "before");
    Object after = Fields.get(value, "after");
    Op op = code.length() == 1 && "rcudt".contains(code) ? Op.of(code.charAt(0)) : null;
    if (op == null
        || (op != Op.DELETE && op != Op.TRUNCATE && !ForeignFields.hasFields(after))
        || (before != null && !ForeignFields.hasFields(before))) {
      throw new Misfit("field op or after is not what Debezium's envelope of a row has");
    }
    return Optional.of(
        op == Op.TRUNCATE
            ? new Change(shape.definition(List.of()), op, null, null, ForeignRole.PLAIN.commit())
            : change(
                record,
                op,
                op == Op.UPDATE || op == Op.DELETE ? before : null,
                op == Op.DELETE ? null : after,
                role(record),
                true));
  }

  /** An application's own events can have an op, a before and an after too. */
  private static boolean envelope(Object value) {
    Object source = Fields.get(value, "source");
    return source != null && Fields.has(source, "connector") && Fields.has(source, "ts_ms");
  }

  private Optional<Change> tombstone(SinkRecord record) {
    try {
      return Optional.of(
          change(
              record,
              Op.DELETE,
              null,
              null,
              role(record) == ForeignRole.OLD_KEY ? ForeignRole.OLD_KEY : ForeignRole.TOMBSTONE,
              !appends));
    } catch (Misfit e) {
      // Its delete came before it, with the old row that has the named key.
      if (envelopes) {
        shape.revert();
        return Optional.empty();
      }
      throw e;
    }
  }

  /** A record that is refused must leave no column behind. */
  void revert() {
    shape.revert();
  }

  private Change change(
      SinkRecord record,
      Op op,
      @Nullable Object before,
      @Nullable Object after,
      ForeignRole role,
      boolean keyed) {
    ForeignShape.Draft row = draft(record, op == Op.DELETE ? before : after);
    List<Integer> key =
        keyed || op == Op.DELETE ? key(record, row, op == Op.DELETE) : describe(record, row);
    // Without a full identity an old row holds nothing but the record's key.
    ForeignShape.Draft old =
        op == Op.UPDATE && before != null && (key.isEmpty() || !namedKey.isEmpty())
            ? draft(record, before)
            : null;
    TableDefinition definition = shape.definition(keyed ? key : List.of());
    return op == Op.DELETE
        ? new Change(definition, op, row.build(), null, role.commit())
        : new Change(
            definition,
            op,
            old == null || !key.stream().allMatch(old::has) ? null : old.build(),
            row.build(),
            role.commit());
  }

  private ForeignShape.Draft draft(SinkRecord record, @Nullable Object fields) {
    ForeignShape.Draft row = shape.draft();
    if (fields != null) {
      Schema schema = record.valueSchema();
      ForeignFields.forEach(
          schema != null && schema.type() == Schema.Type.MAP ? schema : null, fields, row::put);
    }
    return row;
  }

  /**
   * Adds the record's key to the row, unless the row has the named fields. Returns the key's
   * positions.
   */
  private List<Integer> key(SinkRecord record, ForeignShape.Draft row, boolean deletes) {
    List<Integer> named = named();
    if (!namedKey.isEmpty()
        && named.size() == namedKey.size()
        && named.stream().allMatch(row::has)) {
      return named;
    }
    List<Integer> positions = new ArrayList<>();
    Object key = keyOf(record);
    Schema schema = keysAreBytes ? null : record.keySchema();
    if (ForeignFields.hasFields(key) && LogicalTypes.of(schema) == null) {
      requireFields(requireNonNull(key), "key");
      ForeignFields.forEach(
          schema,
          key,
          (name, fieldSchema, value) -> positions.add(row.put(name, fieldSchema, value)));
    } else if (key != null && namedKey.isEmpty()) {
      positions.add(row.put(WHOLE_KEY, schema, key));
    } else if (key != null && deletes && namedKey.size() == 1) {
      row.put(
          named.isEmpty() ? namedKey.get(0).toString() : shape.fields().get(named.get(0)),
          schema,
          key);
    }
    List<Integer> found = namedKey.isEmpty() ? positions : named();
    if (found.size() < namedKey.size()
        || !found.stream().allMatch(position -> position >= 0 && row.has(position))) {
      throw new Misfit(
          namedKey.isEmpty()
              ? "a field of its key is null"
              : "it lacks one of the key's fields " + namedKey);
    }
    return found;
  }

  /** Adds what the record's key has beyond its value, to a row that needs no key. */
  private List<Integer> describe(SinkRecord record, ForeignShape.Draft row) {
    Object key = keyOf(record);
    Schema schema = keysAreBytes ? null : record.keySchema();
    if (key != null && ForeignFields.hasFields(key) && LogicalTypes.of(schema) == null) {
      ForeignFields.forEach(schema, key, row::putIfAbsent);
    } else if (key != null) {
      row.putIfAbsent(WHOLE_KEY, schema, key);
    }
    return List.of();
  }

  private @Nullable Object keyOf(SinkRecord record) {
    return keysAreBytes && record.key() instanceof byte[] bytes ? parsed(bytes) : record.key();
  }

  private List<Integer> named() {
    return namedKey.isEmpty()
        ? List.of()
        : namedKey.stream()
            .flatMapToInt(field -> field.find(shape.fields()).stream())
            .distinct()
            .boxed()
            .toList();
  }

  private static @Nullable Object parsed(byte[] key) {
    try {
      return JsonValues.readExactly(key);
    } catch (SluiceException e) {
      throw new Misfit(
          "its key is not JSON. Set key.converter to the one that wrote it, such as"
              + " org.apache.kafka.connect.storage.StringConverter");
    }
  }

  private static void requireFields(Object value, String part) {
    if (!ForeignFields.hasFields(value)) {
      throw new Misfit(
          "its " + part + " has no fields. Set " + part + ".converter to the one that wrote it");
    }
    if (value instanceof Map<?, ?> map
        && map.size() == 2
        && map.get("schema") instanceof Map<?, ?> schema
        && schema.containsKey("type")
        && map.containsKey("payload")) {
      throw new Misfit(
          "its "
              + part
              + " comes with a schema. Set "
              + part
              + ".converter to org.apache.kafka.connect.json.JsonConverter, with"
              + " schemas.enable=true");
    }
  }

  private static ForeignRole role(SinkRecord record) {
    if (record.headers().isEmpty()) {
      return ForeignRole.PLAIN;
    }
    return record.headers().lastWithName("__debezium.newkey") != null
        ? ForeignRole.OLD_KEY
        : record.headers().lastWithName("__debezium.oldkey") != null
            ? ForeignRole.NEW_KEY
            : ForeignRole.PLAIN;
  }
}

package io.pgsluice.wire;

import io.pgsluice.config.Settings;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableDefinition;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;

/** Who turns a record's key or value into bytes. */
public enum Conversion {
  /** A converter, which is given structs. */
  CONVERTER,
  /** The plugin, which writes JSON and frames for ByteArrayConverter to pass on. */
  OWN;

  public static final String PASS_THROUGH =
      "org.apache.kafka.connect.converters.ByteArrayConverter";

  /** The class, or one of Connect's aliases for it. */
  private static final Set<String> NAMES = Set.of(PASS_THROUGH, "ByteArrayConverter", "ByteArray");

  public static Conversion ofKeys(Settings settings) {
    return of(settings.connect("key.converter"));
  }

  public static Conversion ofValues(Settings settings) {
    return of(settings.connect("value.converter"));
  }

  public RowEncoder encoder(String prefix, TableDefinition definition) {
    return this == OWN
        ? new JsonEncoder(prefix, definition)
        : new StructEncoder(prefix, definition);
  }

  /** Takes a struct of scalars. */
  public SchemaAndValue of(Struct struct) {
    if (this == CONVERTER) {
      return new SchemaAndValue(struct.schema(), struct);
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    struct.schema().fields().forEach(field -> fields.put(field.name(), struct.get(field)));
    return bytes(Json.writeBytes(fields));
  }

  public static SchemaAndValue bytes(byte[] bytes) {
    return new SchemaAndValue(Schema.BYTES_SCHEMA, bytes);
  }

  private static Conversion of(String converter) {
    return NAMES.contains(converter) ? OWN : CONVERTER;
  }
}

package io.pgsluice.sink.intake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.NullNode;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.ForeignTypes;
import io.pgsluice.type.BuiltinTypes;
import io.pgsluice.type.ValueCodec;
import io.pgsluice.type.ValueType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Turns Connect's values, with or without schemas, into cells. */
final class ForeignValues {
  /** Longer ones are not read by Postgres. */
  private static final int MOST_DIGITS = 131_072;

  private static final ValueCodec BYTES = new ValueCodec(ValueType.BYTES, 0, 0);

  private final boolean stripsNul;
  private final String placeholder;
  private final byte[] placeholderBytes;
  private final Set<String> placeholderTexts;
  private final BitSet placeholderLengths = new BitSet();
  private final String placeholderUuid;

  ForeignValues(SinkConfig config, TableName table) {
    stripsNul =
        config.settings().get(SinkConfig.NUL_CHARACTERS, table) == SinkConfig.NulCharacters.STRIP;
    placeholder = config.settings().get(SinkConfig.PLACEHOLDER);
    placeholderBytes = placeholder.getBytes(UTF_8);
    // Of text, of hstore as JSON, and of bytes in a string.
    placeholderTexts =
        Set.copyOf(
            List.of(
                placeholder,
                Json.write(Map.of(placeholder, placeholder)),
                Base64.getEncoder().encodeToString(placeholderBytes),
                Base64.getUrlEncoder().encodeToString(placeholderBytes),
                HexFormat.of().formatHex(placeholderBytes)));
    placeholderTexts.forEach(text -> placeholderLengths.set(text.length()));
    placeholderUuid = UUID.nameUUIDFromBytes(placeholderBytes).toString();
  }

  Cell cell(@Nullable Schema schema, @Nullable Object value) {
    LogicalTypes.Logical logical = LogicalTypes.of(schema);
    if (logical != null) {
      return new Cell(
          logical.type(),
          value == null ? null : storable(logical.text().apply(requireNonNull(schema), value)));
    }
    int type = schema != null ? type(schema.type()) : value == null ? Cell.UNKNOWN : type(value);
    if (value == null) {
      return new Cell(type, null);
    }
    return new Cell(
        type,
        switch (type) {
          case ForeignTypes.BOOL -> (Boolean) value ? "t" : "f";
          case ForeignTypes.BYTEA -> BYTES.toText(value);
          case ForeignTypes.JSONB -> Json.write(nested(schema, value));
          case BuiltinTypes.TEXT -> storable((String) value);
          case BuiltinTypes.NUMERIC -> decimal(value);
          default -> value.toString();
        });
  }

  /** Whether it is one of the forms in which Debezium says that a value is unchanged. */
  boolean unchanged(@Nullable Object value) {
    if (value instanceof String text) {
      return placeholderLengths.get(text.length()) && placeholderTexts.contains(text);
    }
    if (value instanceof byte[] || value instanceof ByteBuffer) {
      return Arrays.equals(ValueCodec.bytes(value), placeholderBytes);
    }
    if (value instanceof List<?> items) {
      return items.size() == 1
          ? unchanged(items.get(0)) || placeholderUuid.equals(items.get(0))
          : items.size() == placeholderBytes.length
              && IntStream.range(0, items.size())
                  .allMatch(
                      i ->
                          items.get(i) instanceof Number number
                              && number.longValue() == placeholderBytes[i]);
    }
    return value instanceof Map<?, ?> map
        && map.size() == 1
        && placeholder.equals(map.get(placeholder));
  }

  String storable(String text) {
    boolean nul = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      nul |= c == 0;
      if (Character.isSurrogate(c) && Character.charCount(text.codePointAt(i++)) == 1) {
        throw new Misfit("has half of a surrogate pair, which is no character");
      }
    }
    if (nul && !stripsNul) {
      throw new Misfit(
          "holds U+0000, which Postgres cannot store. To remove it, set nul.characters to strip");
    }
    return nul ? text.replace("\0", "") : text;
  }

  private Object nested(@Nullable Schema schema, @Nullable Object value) {
    if (value == null) {
      return NullNode.getInstance();
    }
    if (LogicalTypes.of(schema) == null) {
      if (value instanceof List<?> items) {
        return items.stream()
            .map(item -> nested(schema == null ? null : schema.valueSchema(), item))
            .toList();
      }
      if (value instanceof Struct || value instanceof Map) {
        Map<String, Object> fields = new LinkedHashMap<>();
        ForeignFields.forEach(
            schema,
            value,
            (name, fieldSchema, field) -> fields.put(storable(name), nested(fieldSchema, field)));
        return fields;
      }
      if (value instanceof Number || value instanceof Boolean) {
        return value;
      }
    }
    Cell cell = cell(schema, value);
    String text = requireNonNull(cell.text());
    return cell.type() == BuiltinTypes.NUMERIC ? new BigDecimal(text) : text;
  }

  private static String decimal(Object number) {
    BigDecimal decimal = new BigDecimal(number.toString());
    if (Math.abs((long) decimal.scale()) > MOST_DIGITS) {
      throw new Misfit("is a number with more digits than Postgres can store");
    }
    return decimal.toPlainString();
  }

  private static int type(Schema.Type type) {
    return switch (type) {
      case BOOLEAN -> ForeignTypes.BOOL;
      case INT8, INT16 -> ForeignTypes.INT2;
      case INT32 -> ForeignTypes.INT4;
      case INT64 -> ForeignTypes.INT8;
      case FLOAT32 -> ForeignTypes.FLOAT4;
      case FLOAT64 -> ForeignTypes.FLOAT8;
      case STRING -> BuiltinTypes.TEXT;
      case BYTES -> ForeignTypes.BYTEA;
      case ARRAY, MAP, STRUCT -> ForeignTypes.JSONB;
    };
  }

  /** JSON has one kind of number, so a field's first value says little about its later ones. */
  private static int type(Object value) {
    if (value instanceof Number) {
      return value instanceof Long
              || value instanceof Integer
              || value instanceof Short
              || value instanceof Byte
          ? ForeignTypes.INT8
          : BuiltinTypes.NUMERIC;
    }
    Schema.Type type = ConnectSchema.schemaType(value.getClass());
    if (type == null) {
      throw new Misfit("is a " + value.getClass().getName() + " with no schema");
    }
    return type(type);
  }
}

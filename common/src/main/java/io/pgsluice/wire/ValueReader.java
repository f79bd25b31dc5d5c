package io.pgsluice.wire;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values at one place in a topic's records. It expects an object to have the fields of
 * the one before, which spares it looking names up.
 */
final class ValueReader {
  private SerializedString[] names = new SerializedString[0];
  private ValueReader[] fields = new ValueReader[0];
  private Map<String, Integer> positions = Map.of();

  @Nullable Object read(@Nullable JsonToken token, JsonParser json) throws IOException {
    if (token == null) {
      throw new IOException("The text ends early");
    }
    return switch (token) {
      case VALUE_STRING -> json.getText();
      case VALUE_NUMBER_INT ->
          json.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? json.getDecimalValue()
              : Long.valueOf(json.getLongValue());
      case VALUE_NUMBER_FLOAT -> json.getDoubleValue();
      case VALUE_TRUE -> true;
      case VALUE_FALSE -> false;
      case START_OBJECT -> readObject(json);
      case START_ARRAY -> readArray(json);
      default -> null;
    };
  }

  private Map<String, @Nullable Object> readObject(JsonParser json) throws IOException {
    @Nullable Object[] values = new Object[names.length];
    int count = 0;
    for (; count < names.length && json.nextFieldName(names[count]); count++) {
      values[count] = fields[count].read(json.nextToken(), json);
    }
    if (count == names.length && json.nextToken() == JsonToken.END_OBJECT) {
      return new FieldMap(positions, values);
    }
    return readOtherFields(json, values, count);
  }

  /**
   * Reads on from the first token that was not expected, and expects this object's fields from now
   * on.
   */
  private Map<String, @Nullable Object> readOtherFields(
      JsonParser json, @Nullable Object[] values, int count) throws IOException {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      object.put(names[i].getValue(), values[i]);
    }
    for (; json.currentToken() == JsonToken.FIELD_NAME; json.nextToken()) {
      object.put(json.currentName(), new ValueReader().read(json.nextToken(), json));
    }
    names = object.keySet().stream().map(SerializedString::new).toArray(SerializedString[]::new);
    fields = Stream.generate(ValueReader::new).limit(names.length).toArray(ValueReader[]::new);
    positions = new LinkedHashMap<>();
    object.keySet().forEach(name -> positions.put(name, positions.size()));
    return object;
  }

  private List<@Nullable Object> readArray(JsonParser json) throws IOException {
    List<@Nullable Object> elements = new ArrayList<>();
    ValueReader reader = new ValueReader();
    for (JsonToken token = json.nextToken();
        token != JsonToken.END_ARRAY;
        token = json.nextToken()) {
      elements.add(reader.read(token, json));
    }
    return elements;
  }
}

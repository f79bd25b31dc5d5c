package io.pgsluice.wire;

import io.pgsluice.failure.SluiceException;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads a converted value, which is a struct if its message had a schema and a map if not. */
public final class Fields {
  private Fields() {}

  public static boolean has(Object container, String name) {
    return container instanceof Struct struct
        ? struct.schema().field(name) != null
        : container instanceof Map<?, ?> map && map.containsKey(name);
  }

  public static @Nullable Object get(Object container, String name) {
    if (container instanceof Struct struct) {
      Field field = struct.schema().field(name);
      return field == null ? null : struct.get(field);
    }
    return container instanceof Map<?, ?> map ? map.get(name) : null;
  }

  static Object require(Object container, String name) {
    Object value = get(container, name);
    if (value == null) {
      throw missing(name);
    }
    return value;
  }

  static SluiceException missing(String name) {
    return SluiceException.fatal(
        "It lacks the field " + name + ". Remove the transform that changes pgsluice's records");
  }
}

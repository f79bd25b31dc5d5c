package io.pgsluice.wire;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An object's fields, read-only, with names that it shares with other objects. */
final class FieldMap extends AbstractMap<String, @Nullable Object> {
  private final Map<String, Integer> positions;
  private final @Nullable Object[] values;

  FieldMap(Map<String, Integer> positions, @Nullable Object[] values) {
    this.positions = positions;
    this.values = values;
  }

  @Override
  public @Nullable Object get(Object name) {
    Integer position = positions.get(name);
    return position == null ? null : values[position];
  }

  @Override
  public boolean containsKey(Object name) {
    return positions.containsKey(name);
  }

  @Override
  public Set<Map.Entry<String, @Nullable Object>> entrySet() {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    positions.forEach((name, position) -> copy.put(name, values[position]));
    return Collections.unmodifiableSet(copy.entrySet());
  }
}

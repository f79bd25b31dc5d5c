package io.pgsluice.sink.schema;

import io.pgsluice.model.Ids;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** Renames things that may trade names among themselves. */
final class Renames {
  private Renames() {}

  static void apply(Map<String, String> names, BiConsumer<String, String> rename) {
    Map<String, String> remaining = new LinkedHashMap<>();
    names.forEach(
        (from, to) -> {
          String at = names.containsValue(from) ? "_sluice_" + Ids.random() : from;
          if (!at.equals(from)) {
            rename.accept(from, at);
          }
          remaining.put(at, to);
        });
    remaining.forEach(rename);
  }
}

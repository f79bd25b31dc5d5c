package io.pgsluice.sink.schema;

import io.pgsluice.catalog.Description;
import io.pgsluice.postgres.Sql;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Brings an enum's labels to their description. */
record Labels(Actor actor, String typeSql, List<Description.Value> wanted) {
  static Map<Long, String> of(List<Description.Value> values) {
    return values.stream()
        .collect(Collectors.toMap(Description.Value::id, Description.Value::label));
  }

  /** Takes the labels that it has, by id, and returns those that it has afterwards. */
  Map<Long, String> align(Map<Long, String> had) {
    Map<String, String> names = new LinkedHashMap<>();
    Map<Long, String> renamed = new HashMap<>();
    for (Description.Value value : wanted) {
      String label = had.get(value.id());
      if (label != null) {
        renamed.put(value.id(), value.label());
        if (!label.equals(value.label())) {
          names.put(label, value.label());
        }
      }
    }
    Renames.apply(
        names,
        (from, to) ->
            actor.run(
                "ALTER TYPE "
                    + typeSql
                    + " RENAME VALUE "
                    + Sql.literal(from)
                    + " TO "
                    + Sql.literal(to)));
    return add(renamed);
  }

  /** Adds those whose text is free. */
  Map<Long, String> add(Map<Long, String> had) {
    Map<Long, String> has = new HashMap<>(had);
    String next = null;
    for (int i = wanted.size() - 1; i >= 0; i--) {
      Description.Value value = wanted.get(i);
      if (!has.containsKey(value.id()) && !has.containsValue(value.label())) {
        actor.run(
            "ALTER TYPE "
                + typeSql
                + " ADD VALUE IF NOT EXISTS "
                + Sql.literal(value.label())
                + (next == null ? "" : " BEFORE " + Sql.literal(next)));
        has.put(value.id(), value.label());
      }
      next = has.containsKey(value.id()) ? has.get(value.id()) : next;
    }
    return has;
  }
}

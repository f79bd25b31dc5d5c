package io.pgsluice.wire;

import io.pgsluice.model.Column;
import io.pgsluice.model.Digest;
import io.pgsluice.model.TableDefinition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Names that Avro accepts, whatever Postgres allowed. */
final class AvroNames {
  private AvroNames() {}

  static String of(String name) {
    String valid = name.replaceAll("[^A-Za-z0-9_]", "_");
    return valid.isEmpty() || Character.isDigit(valid.charAt(0)) ? "_" + valid : valid;
  }

  /** A field name for each column. A valid name is never displaced by one that had to change. */
  static List<String> fields(TableDefinition definition) {
    Set<String> taken =
        definition.columns().stream()
            .map(Column::name)
            .collect(Collectors.toCollection(HashSet::new));
    List<String> fields = new ArrayList<>();
    for (Column column : definition.columns()) {
      String field = of(column.name());
      while (!field.equals(column.name()) && !taken.add(field)) {
        field += "_" + Digest.of(column.name(), 4);
      }
      fields.add(field);
    }
    return fields;
  }
}

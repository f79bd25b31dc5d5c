package io.pgsluice.source.table;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.model.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets a table's filter, excluded columns and masks follow renames. It is part of the resume point.
 *
 * @param setFor the name by which the settings know the table
 * @param columns for each excluded name or wildcard, the numbers of the columns that it has stood
 *     for
 */
public record Restriction(
    long oid, TableName setFor, Map<String, List<Integer>> columns, @Nullable MaskMemory masks) {
  Restriction with(MaskMemory memory) {
    return new Restriction(oid, setFor, columns, memory);
  }

  boolean excludes(CatalogColumn column) {
    return columns.values().stream().anyMatch(numbers -> numbers.contains(column.number()));
  }
}

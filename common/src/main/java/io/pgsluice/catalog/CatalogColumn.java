package io.pgsluice.catalog;

import io.pgsluice.model.Column;
import io.pgsluice.type.BuiltinTypes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column in the catalog. Fields of SQL come from Postgres, already quoted.
 *
 * @param declaredType the type's OID as the log names it, which for a domain is its own
 * @param declaredSql the declared type, with its modifier
 * @param baseSql the type under any domains, without a modifier
 * @param collateSql a COLLATE clause, or empty
 * @param generation empty, {@code s} for stored or {@code v} for virtual
 * @param inputs the numbers of the columns that {@code expressionSql} reads
 * @param labels a hash of the enum labels that the column's text can hold
 */
public record CatalogColumn(
    int number,
    String name,
    long declaredType,
    int declaredModifier,
    String declaredSql,
    long baseType,
    int baseModifier,
    String baseSql,
    String collateSql,
    String generation,
    @Nullable String expressionSql,
    List<Integer> inputs,
    @Nullable String labels) {

  public boolean generated() {
    return !generation.isEmpty();
  }

  public Column toColumn() {
    return BuiltinTypes.column(name, (int) baseType, baseModifier, generated());
  }
}

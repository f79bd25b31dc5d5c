package io.pgsluice.catalog;

import io.pgsluice.model.Column;
import io.pgsluice.type.BuiltinTypes;
import java.util.List;
import java.util.Map;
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
 * @param labels those of its type, if that is an enum, each with the transaction that last wrote it
 * @param meaning changes with whatever else decides the text of its values: the types inside its
 *     own, and its expression
 * @param defaultId that of its default, which a change of type makes anew; 0 if it has none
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
    Map<String, Long> labels,
    String meaning,
    long defaultId) {

  public boolean generated() {
    return !generation.isEmpty();
  }

  public Column toColumn(@Nullable String fill) {
    return BuiltinTypes.column(name, (int) baseType, baseModifier, generated()).at(number, fill);
  }
}

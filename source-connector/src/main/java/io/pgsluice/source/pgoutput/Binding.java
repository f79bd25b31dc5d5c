package io.pgsluice.source.pgoutput;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.model.Column;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.source.table.RowFilter;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.type.BuiltinTypes;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Places a relation's cells in a definition.
 *
 * @param definition the table's own, or one made from the relation if it had another shape then
 * @param positions for each of the relation's attributes, its column in the definition
 * @param unwanted the columns that are neither sent nor needed for others
 * @param usable false if there is no telling which of its rows and columns may be sent
 */
record Binding(
    SourceTable table,
    TableDefinition definition,
    List<Integer> positions,
    BitSet unwanted,
    boolean usable) {

  static Binding of(Relation relation, SourceTable table) {
    List<Integer> streamed =
        IntStream.range(0, table.catalog().columns().size())
            .boxed()
            .filter(i -> !table.computed().contains(i))
            .toList();
    Set<String> key =
        table.keyColumns().stream().map(CatalogColumn::name).collect(Collectors.toSet());
    List<Relation.Attribute> attributes = relation.attributes();
    List<Integer> all = IntStream.range(0, attributes.size()).boxed().toList();
    List<Integer> keyThen =
        all.stream()
            .filter(
                i ->
                    relation.fullIdentity()
                        ? key.contains(attributes.get(i).name())
                        : attributes.get(i).inIdentity())
            .toList();
    boolean sameKey =
        keyThen.size() == key.size()
            && keyThen.stream().allMatch(i -> key.contains(attributes.get(i).name()));
    if (sameKey
        && streamed.size() == all.size()
        && all.stream()
            .allMatch(
                i -> same(attributes.get(i), table.catalog().columns().get(streamed.get(i))))) {
      return new Binding(
          table,
          table.logged(),
          streamed,
          unwanted(table),
          table.selection().filter() == null
              || relation.fullIdentity() == table.catalog().root().full());
    }
    List<Column> columns =
        attributes.stream()
            .map(a -> BuiltinTypes.column(a.name(), (int) a.type(), a.modifier(), false))
            .toList();
    List<Integer> usableKey = sameKey || !relation.fullIdentity() ? keyThen : List.of();
    return new Binding(
        table,
        TableDefinition.of(table.name(), table.definition().topic(), columns, usableKey),
        all,
        new BitSet(),
        table.selection().restriction() == null);
  }

  private static BitSet unwanted(SourceTable table) {
    List<CatalogColumn> columns = table.catalog().columns();
    RowFilter filter = table.selection().filter();
    Set<Integer> inputs =
        table.computed().stream()
            .flatMap(i -> columns.get(i).inputs().stream())
            .collect(Collectors.toSet());
    BitSet unwanted = new BitSet();
    IntStream.range(0, columns.size())
        .filter(i -> !inputs.contains(columns.get(i).number()))
        .forEach(unwanted::set);
    table.selection().kept().forEach(unwanted::clear);
    if (filter != null) {
      filter.inputs().forEach(unwanted::clear);
    }
    return unwanted;
  }

  private static boolean same(Relation.Attribute then, CatalogColumn now) {
    return then.name().equals(now.name())
        && then.type() == now.declaredType()
        && then.modifier() == now.declaredModifier();
  }
}

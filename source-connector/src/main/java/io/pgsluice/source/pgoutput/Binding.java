package io.pgsluice.source.pgoutput;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.model.Change;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.source.table.RowFilter;
import io.pgsluice.source.table.Shape;
import io.pgsluice.source.table.SourceTable;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Places a relation's cells in a definition.
 *
 * @param table null for the changes that are sent as the table was
 * @param positions for each of the relation's attributes, its column in the row that is decoded
 * @param unwanted the columns of that row that are neither sent nor needed for others
 * @param sources if the relation has an earlier shape: for each column, its attribute, or -1
 * @param enums the positions of the columns whose labels are known
 */
record Binding(
    @Nullable SourceTable table,
    TableDefinition definition,
    List<Integer> positions,
    BitSet unwanted,
    @Nullable List<Integer> sources,
    List<Integer> enums) {

  /** Empty if the relation is not the table as it is now. */
  static Optional<Binding> current(Relation relation, SourceTable table) {
    List<Integer> streamed =
        upTo(table.catalog().columns().size()).stream()
            .filter(i -> !table.computed().contains(i))
            .toList();
    return relation.lists(table.shape(), streamed) && identifies(relation, table, streamed)
        ? Optional.of(
            new Binding(table, table.logged(), streamed, unwanted(table), null, enums(table)))
        : Optional.empty();
  }

  /**
   * Gives rows the table's present columns, and after those the dropped ones that they still have.
   */
  static Optional<Binding> aligned(Relation relation, Shape then, SourceTable table) {
    Alignment alignment = new Alignment(then, table, relation);
    return alignment
        .numbers()
        .flatMap(
            numbers -> {
              List<Integer> live = table.logged().numbers();
              SourceTable longer =
                  table.trailedBy(
                      table.selection().restriction() != null
                          ? List.of()
                          : upTo(numbers.size()).stream()
                              .filter(
                                  i ->
                                      !live.contains(numbers.get(i))
                                          && alignment.was(
                                              numbers.get(i), relation.attributes().get(i)))
                              .map(i -> alignment.earlier(numbers.get(i)))
                              .filter(earlier -> then.traits().get(earlier).sent())
                              .map(then.definition().columns()::get)
                              .filter(column -> !column.generated())
                              .toList());
              List<Integer> places =
                  numbers.stream().map(longer.logged().numbers()::indexOf).toList();
              BitSet leftOut = unwanted(table);
              BitSet unwanted = new BitSet();
              upTo(places.size())
                  .forEach(i -> unwanted.set(i, places.get(i) < 0 || leftOut.get(places.get(i))));
              return identifies(relation, table, places)
                  ? Optional.of(
                      new Binding(
                          longer,
                          longer.logged(),
                          upTo(numbers.size()),
                          unwanted,
                          longer.logged().numbers().stream().map(numbers::indexOf).toList(),
                          enums(table)))
                  : Optional.empty();
            });
  }

  /** Empty if the relation is not the table as it was. */
  static Optional<Binding> earlier(Relation relation, Shape then) {
    List<Integer> all = upTo(then.traits().size());
    return relation.name().equals(then.name())
            && relation.lists(then, all)
            && relation.identifiesBy(then.definition().key(), all)
        ? Optional.of(new Binding(null, then.definition(), all, new BitSet(), null, List.of()))
        : Optional.empty();
  }

  /** How many cells a decoded row has. */
  int width() {
    return sources == null ? definition.columns().size() : positions.size();
  }

  /** Makes a decoded row one of the definition. An old key gets no fill values. */
  Row arrange(Row decoded, boolean whole) {
    if (sources == null) {
      return decoded;
    }
    Row row = decoded.pick(sources);
    @Nullable String[] cells = row.copyOfCells();
    for (int i = 0; whole && i < cells.length; i++) {
      cells[i] = sources.get(i) < 0 ? definition.columns().get(i).fill() : cells[i];
    }
    return Row.of(cells, row.unchangedColumns());
  }

  /** A label that the catalog lacks is new, or was renamed before any look saw it. */
  boolean knowsLabels(@Nullable Row row) {
    for (int i = 0; row != null && i < enums.size(); i++) {
      String label = row.cell(enums.get(i));
      if (label != null
          && !requireNonNull(table)
              .shape()
              .traits()
              .get(enums.get(i))
              .labels()
              .containsKey(label)) {
        return false;
      }
    }
    return true;
  }

  LogEvent event(Change change) {
    return table == null ? new LogEvent.Earlier(change) : new LogEvent.Changed(table, change);
  }

  private static boolean identifies(Relation relation, SourceTable table, List<Integer> positions) {
    return relation.identifiesBy(table.selection().key(), positions)
        && (table.selection().filter() == null
            || relation.fullIdentity() == table.catalog().root().full());
  }

  private static List<Integer> enums(SourceTable table) {
    List<Shape.Traits> traits = table.shape().traits();
    return upTo(traits.size()).stream().filter(i -> !traits.get(i).labels().isEmpty()).toList();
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

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }
}

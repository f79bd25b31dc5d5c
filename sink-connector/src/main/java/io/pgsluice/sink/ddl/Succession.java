package io.pgsluice.sink.ddl;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.type.Widening;
import java.util.List;
import java.util.stream.IntStream;

/** How one definition of a table follows from another. */
public record Succession(TableDefinition earlier, TableDefinition next) {
  /**
   * For each column, its position in the earlier definition or -1. Attribute numbers compare only
   * within one table.
   */
  public List<Integer> origins() {
    return sameTable()
        ? next.numbers().stream().map(earlier.numbers()::indexOf).toList()
        : next.columnNames().stream().map(earlier.columnNames()::indexOf).toList();
  }

  /** Whether the earlier rows, with the fill values, are the later ones. */
  public boolean needsNoRead() {
    if (!sameTable()
        || width(next) < width(earlier)
        || !earlier.keyNumbers().equals(next.keyNumbers())) {
      return false;
    }
    List<Integer> origins = origins();
    return IntStream.range(0, origins.size())
        .allMatch(
            i ->
                origins.get(i) < 0
                    ? next.columns().get(i).number() > width(earlier)
                    : Widening.holds(earlier.columns().get(origins.get(i)), next.columns().get(i)));
  }

  boolean sameKey() {
    return earlier.key().equals(next.key().stream().map(origins()::get).toList());
  }

  private boolean sameTable() {
    return earlier.lineage() != null
        && next.lineage() != null
        && earlier.lineage().id().equals(next.lineage().id());
  }

  private static int width(TableDefinition definition) {
    return requireNonNull(definition.lineage()).width();
  }
}

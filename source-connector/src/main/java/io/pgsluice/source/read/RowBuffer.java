package io.pgsluice.source.read;

import io.pgsluice.model.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Collects the rows of a COPY until they weigh enough. */
final class RowBuffer implements Predicate<Row> {
  private final long limit;
  private List<Row> rows = new ArrayList<>();
  private long weight;

  RowBuffer(long limit) {
    this.limit = limit;
  }

  /** Takes the row, and returns whether there is room for another. */
  @Override
  public boolean test(Row row) {
    rows.add(row);
    weight += row.weight();
    return weight < limit;
  }

  long weight() {
    return weight;
  }

  List<Row> drain() {
    List<Row> drained = rows;
    rows = new ArrayList<>();
    weight = 0;
    return drained;
  }
}

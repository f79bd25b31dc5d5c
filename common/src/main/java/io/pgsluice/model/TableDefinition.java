package io.pgsluice.model;

import io.pgsluice.failure.SluiceException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a table's rows. Row records name it by {@code id}, a hash of the rest.
 *
 * @param key the positions of the key's columns; empty for a keyless table
 * @param lineage for a table that follows the log
 */
public record TableDefinition(
    String id,
    TableName table,
    String topic,
    List<Column> columns,
    List<Integer> key,
    @Nullable Lineage lineage) {
  public TableDefinition {
    if (key.stream().anyMatch(position -> position < 0 || position >= columns.size())
        || columns.stream().map(Column::name).distinct().count() < columns.size()) {
      throw SluiceException.fatal(
          "The definition of " + table + " repeats a column, or has a key outside its columns");
    }
  }

  public static TableDefinition of(
      TableName table, String topic, List<Column> columns, List<Integer> key) {
    return of(table, topic, columns, key, null);
  }

  public static TableDefinition of(
      TableName table,
      String topic,
      List<Column> columns,
      List<Integer> key,
      @Nullable Lineage lineage) {
    String id = Digest.of(Json.write(Arrays.asList(table, topic, columns, key, lineage)), 16);
    return new TableDefinition(id, table, topic, List.copyOf(columns), List.copyOf(key), lineage);
  }

  /** With the columns at these positions alone, which include the key's. */
  public TableDefinition pick(List<Integer> positions) {
    return positions.size() == columns.size()
        ? this
        : of(
            table,
            topic,
            positions.stream().map(columns::get).toList(),
            key.stream().map(positions::indexOf).toList(),
            lineage);
  }

  public List<Integer> numbers() {
    return columns.stream().map(Column::number).toList();
  }

  public List<Integer> keyNumbers() {
    return key.stream().map(position -> columns.get(position).number()).toList();
  }

  /** Whether the sink made it, for the records of a topic that pgsluice did not write. */
  public boolean foreign() {
    return topic.isEmpty();
  }

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  public boolean keyed() {
    return !key.isEmpty();
  }

  public Key keyOf(Row row) {
    String[] cells = new String[key.size()];
    for (int i = 0; i < cells.length; i++) {
      cells[i] = row.cell(key.get(i));
      if (cells[i] == null) {
        throw SluiceException.fatal(
            "A row of "
                + table
                + " came without its key. Check the replica identity of the table and its"
                + " partitions, then "
                + SluiceException.RESET_SOURCE);
      }
    }
    return new Key(List.of(cells));
  }

  /**
   * What tells a keyless row from others. Generated columns are left out, since an old row may lack
   * them.
   */
  public Row identityOf(Row row) {
    return row.only(column -> !columns.get(column).generated());
  }

  /** A row that holds this key and nothing else. */
  public Row rowOf(Key value) {
    @Nullable String[] cells = new String[columns.size()];
    for (int i = 0; i < key.size(); i++) {
      cells[key.get(i)] = value.cells().get(i);
    }
    return Row.of(cells);
  }
}

package io.pgsluice.sink.intake;

import io.pgsluice.model.Column;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.ForeignTypes;
import io.pgsluice.type.BuiltinTypes;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Makes rows of one table's foreign records. Its definition keeps every field that has come, so
 * records that leave some out do not each need one of their own.
 */
final class ForeignShape {
  /** Postgres' limit, less the bookkeeping columns. */
  private static final int MOST_FIELDS = 1596;

  /** One row's cells, by position. */
  final class Draft {
    private @Nullable String[] cells = new String[columns.size()];
    private final BitSet unchanged = new BitSet(0);

    /** Returns the field's position, or -1 for a null of a field that is not known yet. */
    int put(String name, @Nullable Schema schema, @Nullable Object value) {
      try {
        boolean placeholder = values.unchanged(value);
        Cell cell = values.cell(schema, placeholder ? null : value);
        int position =
            position(
                name,
                placeholder && schema == null && !positions.containsKey(name)
                    ? BuiltinTypes.TEXT
                    : cell.type(),
                schema != null);
        if (position >= 0) {
          cells = position < cells.length ? cells : Arrays.copyOf(cells, columns.size());
          cells[position] = cell.text();
          unchanged.set(position, placeholder);
        }
        return position;
      } catch (Misfit e) {
        throw new Misfit("field " + name + " " + e.getMessage());
      } catch (ClassCastException
          | IllegalArgumentException
          | ArithmeticException
          | DateTimeException e) {
        // Not chained: these quote the value.
        throw new Misfit("field " + name + " does not fit its schema");
      }
    }

    void putIfAbsent(String name, @Nullable Schema schema, @Nullable Object value) {
      Integer position = positions.get(name);
      if (position == null || !has(position)) {
        put(name, schema, value);
      }
    }

    boolean has(int position) {
      return position < cells.length && cells[position] != null;
    }

    Row build() {
      return Row.of(
          cells.length == columns.size() ? cells : Arrays.copyOf(cells, columns.size()), unchanged);
    }
  }

  private final TableName table;
  private final ForeignValues values;
  private final List<Column> columns = new ArrayList<>();
  private final Map<String, Integer> positions = new HashMap<>();
  private @Nullable TableDefinition definition;
  private List<Column> settled = List.of();

  ForeignShape(SinkConfig config, TableName table) {
    this.table = table;
    this.values = new ForeignValues(config, table);
  }

  Draft draft() {
    return new Draft();
  }

  List<String> fields() {
    return columns.stream().map(Column::name).toList();
  }

  TableDefinition definition(List<Integer> key) {
    if (definition == null || !definition.key().equals(key)) {
      definition = TableDefinition.of(table, "", columns, key);
      settled = definition.columns();
    }
    return definition;
  }

  /** Forgets what has come since the last definition. */
  void revert() {
    columns.clear();
    columns.addAll(settled);
    positions.values().removeIf(position -> position >= settled.size());
  }

  private int position(String name, int type, boolean declared) {
    Integer position = positions.get(name);
    if (type == Cell.UNKNOWN) {
      return position == null ? -1 : position;
    }
    if (position == null) {
      if (name.isEmpty() || name.indexOf(0) >= 0 || columns.size() == MOST_FIELDS) {
        throw new Misfit(
            columns.size() == MOST_FIELDS
                ? "is one more than the " + MOST_FIELDS + " that a table can have"
                : "has a name that no column can have");
      }
      position = columns.size();
      positions.put(name, position);
      columns.add(new Column(name, type, -1, false));
      definition = null;
    }
    int known = columns.get(position).type();
    if (known != type && (declared || known != BuiltinTypes.NUMERIC || type != ForeignTypes.INT8)) {
      columns.set(position, new Column(name, type, -1, false));
      definition = null;
    }
    return position;
  }
}

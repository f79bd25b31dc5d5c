package io.pgsluice.cli.tail;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pgsluice.model.Change;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A change as it is printed. Values are in Postgres' text form, whatever the records' format.
 *
 * @param before the old key, or the whole old row of a keyless table
 * @param unchanged the columns that {@code after} lacks, since the log left them out
 */
record Line(
    String schema,
    String table,
    String op,
    @Nullable JsonNode before,
    @Nullable JsonNode after,
    @Nullable List<String> unchanged,
    @Nullable String lsn,
    @Nullable Long txId) {
  static Line of(Change change) {
    TableDefinition definition = change.definition();
    Row before = change.before();
    Row after = change.after();
    boolean logged = change.op() != Op.READ;
    return new Line(
        definition.table().schema(),
        definition.table().name(),
        change.op().code(),
        before == null
            ? null
            : cells(
                definition,
                before,
                column -> !definition.keyed() || definition.key().contains(column)),
        after == null ? null : cells(definition, after, column -> !after.unchanged(column)),
        after == null || !after.partial()
            ? null
            : after.unchangedColumns().stream().mapToObj(definition.columnNames()::get).toList(),
        logged ? change.commit().lsn().toString() : null,
        logged ? change.commit().xid() : null);
  }

  private static JsonNode cells(TableDefinition definition, Row row, IntPredicate shown) {
    ObjectNode cells = JsonNodeFactory.instance.objectNode();
    IntStream.range(0, row.size())
        .filter(shown)
        .forEach(column -> cells.put(definition.columns().get(column).name(), row.cell(column)));
    return cells;
  }
}

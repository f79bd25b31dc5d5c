package io.pgsluice.source.read;

import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.model.Change;
import io.pgsluice.model.Row;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.table.RowFilter;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The SQL that tells more about the log's rows, which have all of a table's columns. Each gives one
 * result row for each row given, in order.
 */
record ChangeQueries(SourceTable table) {
  /** Each change's unchanged cells as they are now, and nulls for the rest. */
  String unchangedCells(List<Change> changes) {
    List<CatalogColumn> key = table.keyColumns();
    String wanted =
        Sql.list(
            changes.size(),
            i ->
                "("
                    + i
                    + ", '"
                    + changes.get(i).newRow().unchangedColumns()
                    + "'::int[], "
                    + TableQueries.literals(key, changes.get(i).newKey())
                    + ")");
    List<CatalogColumn> columns = table.catalog().columns();
    // The limit keeps each lookup on the index, and the result in the order of the list.
    return "select found.* from (values "
        + wanted
        + ") v left join lateral (select "
        + Sql.list(
            columns.size(),
            i ->
                "case when "
                    + i
                    + " = any (v.column2) then "
                    + TableQueries.column(columns.get(i))
                    + " end")
        + " from "
        + table.catalog().fromSql()
        + " t where ("
        + Sql.list(key, TableQueries::comparable)
        + ") = ("
        + Sql.list(key.size(), i -> "v.column" + (i + 3))
        + ") limit 1) found on true order by v.column1";
  }

  String computedCells(List<Row> rows, List<Integer> inputs) {
    List<CatalogColumn> columns = table.catalog().columns();
    return evaluate(
        Sql.list(
            table.computed(),
            i -> "(" + columns.get(i).expressionSql() + ")::" + columns.get(i).declaredSql()),
        rows,
        inputs);
  }

  String verdicts(RowFilter filter, List<Row> rows) {
    return evaluate(filter.sql() + " is true", rows, filter.inputs());
  }

  private String evaluate(String expressions, List<Row> rows, List<Integer> inputs) {
    List<CatalogColumn> columns = table.catalog().columns();
    String given =
        Sql.list(
            rows.size(),
            r ->
                "("
                    + r
                    + inputs.stream()
                        .map(
                            i ->
                                ", "
                                    + Sql.literal(rows.get(r).cell(i))
                                    + "::"
                                    + columns.get(i).declaredSql())
                        .collect(joining())
                    + ")");
    // No column of a table can have a system column's name, so ctid is free to number the rows.
    String named =
        IntStream.range(0, inputs.size())
            .mapToObj(
                i ->
                    ", column"
                        + (i + 2)
                        + columns.get(inputs.get(i)).collateSql()
                        + " as "
                        + Sql.name(columns.get(inputs.get(i)).name()))
            .collect(joining());
    return "select "
        + expressions
        + " from (select column1 as ctid, "
        + table.catalog().oid()
        + "::oid as tableoid"
        + named
        + " from (values "
        + given
        + ") v) t order by t.ctid";
  }
}

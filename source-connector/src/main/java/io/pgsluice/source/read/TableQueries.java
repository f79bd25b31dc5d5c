package io.pgsluice.source.read;

import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.model.Change;
import io.pgsluice.model.Key;
import io.pgsluice.model.Row;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The SQL that reads a table, always aliased {@code t}. COPY takes no parameters, so keys are
 * quoted literals.
 */
record TableQueries(SourceTable table) {

  /** Lets keys of an extension's type be compared by the operators that order them. */
  String searchPath() {
    return "set local search_path = pg_catalog"
        + table.catalog().operatorSchemas().stream()
            .map(schema -> ", " + Sql.name(schema))
            .collect(joining());
  }

  String all() {
    return "select " + Sql.list(table.catalog().columns(), TableQueries::column) + from();
  }

  String range(KeyRange range) {
    return all() + within(range) + order("");
  }

  String keys(List<Key> keys) {
    return all()
        + " where ("
        + key()
        + ") in (values "
        + Sql.list(keys, key -> "(" + literals(key) + ")")
        + ")"
        + order("");
  }

  String lastKey() {
    return "select " + key() + from() + order(" desc") + " limit 1";
  }

  String boundary(KeyRange range, int rows) {
    return "select "
        + key()
        + from()
        + within(range)
        + order("")
        + " offset "
        + (rows - 1)
        + " limit 1";
  }

  /**
   * One result row for each change, in order: its unchanged cells as they are now, and nulls for
   * the rest.
   */
  String unchangedCells(List<Change> changes) {
    String wanted =
        Sql.list(
            changes.size(),
            i ->
                "("
                    + i
                    + ", '"
                    + changes.get(i).newRow().unchangedColumns()
                    + "'::int[], "
                    + literals(changes.get(i).newKey())
                    + ")");
    List<CatalogColumn> columns = table.catalog().columns();
    // The limit keeps each lookup on the index, and the result in the order of the list.
    return "select found.* from (values "
        + wanted
        + ") v left join lateral (select "
        + Sql.list(
            columns.size(),
            i -> "case when " + i + " = any (v.column2) then " + column(columns.get(i)) + " end")
        + from()
        + " where ("
        + key()
        + ") = ("
        + Sql.list(table.keyColumns().size(), i -> "v.column" + (i + 3))
        + ") limit 1) found on true order by v.column1";
  }

  /** One result row for each row given, in order: the values of its computed columns. */
  String computedCells(List<Row> rows, List<Integer> inputs) {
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
        + Sql.list(
            table.computed(),
            i -> "(" + columns.get(i).expressionSql() + ")::" + columns.get(i).declaredSql())
        + " from (select column1 as ctid, "
        + table.catalog().oid()
        + "::oid as tableoid"
        + named
        + " from (values "
        + given
        + ") v) t order by t.ctid";
  }

  private String from() {
    return " from " + table.catalog().fromSql() + " t";
  }

  private String within(KeyRange range) {
    String lower =
        range.after() == null ? "" : " and (" + key() + ") > (" + literals(range.after()) + ")";
    return " where (" + key() + ") <= (" + literals(range.through()) + ")" + lower;
  }

  private String order(String direction) {
    return " order by " + Sql.list(table.keyColumns(), column -> column(column) + direction);
  }

  /** Cast, since a domain over an enum has no operators. */
  private String key() {
    return Sql.list(
        table.keyColumns(),
        column ->
            column(column)
                + (column.baseType() == column.declaredType() ? "" : "::" + column.baseSql()));
  }

  private String literals(Key key) {
    List<CatalogColumn> columns = table.keyColumns();
    return Sql.list(
        columns.size(), i -> Sql.literal(key.cells().get(i)) + "::" + columns.get(i).baseSql());
  }

  private static String column(CatalogColumn column) {
    return "t." + Sql.name(column.name());
  }
}

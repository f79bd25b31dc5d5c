package io.pgsluice.source.read;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.model.Key;
import io.pgsluice.postgres.ScopeSql;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.source.table.Cursor;
import io.pgsluice.source.table.RowFilter;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Window;
import java.util.List;

/**
 * The SQL that reads a table, always aliased {@code t}. COPY takes no parameters, so keys are
 * quoted literals.
 */
record TableQueries(SourceTable table) {
  /** Transaction ids compare only within half of their range. */
  private static final long COMPARABLE_XIDS = 2_000_000_000L;

  static final String SERVER_START =
      "extract(epoch from pg_catalog.pg_postmaster_start_time())::int8";

  String all() {
    return select() + wanted(true);
  }

  String range(KeyRange range) {
    return select() + within(range) + order("");
  }

  String keys(List<Key> keys) {
    return all()
        + " and ("
        + order()
        + ") in (values "
        + Sql.list(keys, key -> "(" + literals(table.keyColumns(), key) + ")")
        + ")"
        + order("");
  }

  String lastKey() {
    return "select " + order() + wanted(false) + order(" desc") + " limit 1";
  }

  String boundary(KeyRange range, int rows) {
    return "select " + order() + within(range) + order("") + " offset " + (rows - 1) + " limit 1";
  }

  /** Returns a row if the key is not one. */
  String faultyKey() {
    String key = Sql.list(table.keyColumns(), TableQueries::comparable);
    return "select 1"
        + wanted(true)
        + " group by "
        + key
        + " having count(*) > 1 or num_nulls("
        + key
        + ") > 0 limit 1";
  }

  /** The highest cursor value that writers have reached, less the lookback, if there is one. */
  String mark() {
    Cursor cursor = requireNonNull(table.selection().cursor());
    String highest =
        "select max("
            + cursor()
            + ") as mark from "
            + table.catalog().fromSql()
            + " t where "
            + cursor()
            + " ";
    String reached = highest + cursor.kind().reachedSql();
    SyncSettings.Lookback lookback = cursor.lookback();
    String back =
        lookback.timed() ? lookback.amount() + " * interval '1 ms'" : lookback.amount() + "::int8";
    return "select mark::text from ("
        + (lookback.amount() == 0 ? reached : highest + "<= (" + reached + ") - " + back)
        + ") m where mark is not null";
  }

  /** The name of the {@link Survey.Route} for an increment. Chunks would pass over null cursors. */
  String route(int chunkRows, long mostTied) {
    return "select case when count(*) = 0 then 'NO_ROWS' when sum(tied) <= "
        + chunkRows
        + " or max(tied) > "
        + mostTied
        + " or bool_or(value is null) then 'ONE_QUERY' else 'CHUNKS' end from (select "
        + cursor()
        + ", count(*)"
        + wanted(true)
        + " group by 1) g (value, tied)";
  }

  /** Cast, since a domain over an enum has no operators. */
  static String comparable(CatalogColumn column) {
    return column(column)
        + (column.baseType() == column.declaredType() ? "" : "::" + column.baseSql());
  }

  static String literals(List<CatalogColumn> columns, Key key) {
    return Sql.list(
        columns.size(), i -> Sql.literal(key.cells().get(i)) + "::" + columns.get(i).baseSql());
  }

  static String column(CatalogColumn column) {
    return "t." + Sql.name(column.name());
  }

  private String select() {
    return "select " + Sql.list(table.columns(), TableQueries::column);
  }

  private String wanted(boolean withNullCursors) {
    RowFilter filter = table.selection().filter();
    Window window = table.window();
    return " from "
        + table.catalog().fromSql()
        + " t where "
        + (filter == null ? "true" : filter.sql())
        + " and "
        + new ScopeSql(number -> comparable(numbered(number)), number -> numbered(number).baseSql())
            .of(table.scope())
        + (window == null
            ? ""
            : " and ("
                + fromLow(window)
                + (withNullCursors ? " or " + cursor() + " is null" : "")
                + ")"
                + writtenSince(window));
  }

  private String fromLow(Window window) {
    return cursor()
        + (window.low() == null
            ? " is not null"
            : " >= "
                + Sql.literal(window.low())
                + "::"
                + requireNonNull(table.selection().cursor()).column().baseSql());
  }

  /**
   * Leaves out most of what earlier syncs have read. Without a key the sink counts twins, so it
   * needs them all.
   */
  private String writtenSince(Window window) {
    long xid = window.sinceXid();
    if (!table.definition().keyed()
        || !table.catalog().selectable()
        || !table.catalog().members().stream().allMatch(CatalogMember::logged)) {
      return "";
    }
    return " and (age(t.xmin) <= (select age('"
        + xid
        + "'::xid8::xid)) or (select pg_snapshot_xmax(pg_current_snapshot())::text::int8 not"
        + " between "
        + xid
        + " and "
        + (xid + COMPARABLE_XIDS)
        + " or "
        + SERVER_START
        + " <> "
        + window.serverStart()
        + "))";
  }

  private String within(KeyRange range) {
    List<CatalogColumn> columns = table.orderColumns();
    String lower =
        range.after() == null
            ? ""
            : " and (" + order() + ") > (" + literals(columns, range.after()) + ")";
    return wanted(false)
        + " and ("
        + order()
        + ") <= ("
        + literals(columns, range.through())
        + ")"
        + lower;
  }

  private String order(String direction) {
    return " order by " + Sql.list(table.orderColumns(), column -> column(column) + direction);
  }

  private String order() {
    return Sql.list(table.orderColumns(), TableQueries::comparable);
  }

  private String cursor() {
    return comparable(requireNonNull(table.selection().cursor()).column());
  }

  private CatalogColumn numbered(int number) {
    return table.catalog().columns().get(table.logged().numbers().indexOf(number));
  }
}

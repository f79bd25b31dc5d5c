package io.pgsluice.cli.pipeline;

import io.pgsluice.control.Notice;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.ledger.Fence;
import io.pgsluice.sink.ledger.Ledger;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.ledger.TableStates;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the sink has recorded of a pipeline in the target. Before it has first run, that is nothing.
 */
public record Copy(Session session, String sink, String prefix) {
  /** A row of {@code _sluice_tables}. */
  public record Table(
      String name,
      String state,
      @Nullable String reason,
      @Nullable Long rowsRead,
      @Nullable Long rowsEstimated,
      @Nullable Double etaSeconds,
      @Nullable Double lagSeconds) {
    public boolean flows() {
      return state.equals("streaming") || state.equals("synced");
    }

    /** Whether it is meant not to flow. */
    public boolean resting() {
      return state.equals("gone") || state.equals("paused");
    }

    public String said() {
      return name + " is " + state + "." + (reason == null ? "" : " " + reason);
    }
  }

  /** A row of {@code _sluice_holds}. */
  public record Hold(
      String id,
      String table,
      @Nullable String column,
      String held,
      String reason,
      @Nullable String asked) {}

  /** A row of {@code _sluice_syncs}. */
  public record Sync(
      String table,
      String startedAt,
      @Nullable Double seconds,
      @Nullable Long rows,
      @Nullable String error) {}

  /** A row of {@code _sluice_objects}. */
  public record Item(String kind, String name, @Nullable String reason) {
    public String said() {
      return (name.startsWith("the ") ? "" : kind.replace('_', ' ') + " ")
          + name
          + (reason == null ? "" : ": " + reason);
    }
  }

  private static final String OWN = " where sink = ? and prefix = ?";

  public Fence fence() {
    return new Fence(session, sink, prefix);
  }

  public Position applied() {
    return started() ? fence().applied() : Position.NONE;
  }

  public boolean sealed() {
    return started() && fence().sealed();
  }

  public Map<TableName, TableState> states() {
    return started()
        ? new TableStates(session, sink, prefix)
            .all().stream().collect(Collectors.toMap(TableState::source, state -> state))
        : Map.of();
  }

  /** By name. A report that concerns no table has an empty one. */
  public Map<String, Table> tables() {
    Map<String, Table> tables = new TreeMap<>();
    query(
            """
              select source_schema, source_table, t.state, t.reason, t.rows_read, t.rows_estimated, extract(epoch from lag)::float8,
                case when t.state = 'reading' and t.rows_read between 1 and t.rows_estimated then
                  extract(epoch from now() - reading_since)::float8 * (t.rows_estimated - t.rows_read) / t.rows_read end
              from pgsluice._sluice_tables t left join pgsluice._sluice_streams using (sink, prefix, source_schema, source_table)\
            """
                + OWN,
            row ->
                new Table(
                    row.getString(1) == null ? "" : name(row),
                    String.valueOf(row.getString(4)).startsWith(Notice.PAUSED)
                        ? "paused"
                        : row.getString(3),
                    row.getString(4),
                    row.getObject(5, Long.class),
                    row.getObject(6, Long.class),
                    row.getObject(8, Double.class),
                    row.getObject(7, Double.class)))
        .forEach(table -> tables.put(table.name(), table));
    return tables;
  }

  /** What holds up all tables, led by a space; empty if nothing is known to. */
  public String report() {
    return String.join(
        "",
        query(
            "select ' ' || message from pgsluice._sluice_reports"
                + OWN
                + " and reported_at > now() - interval '1 minute'",
            row -> row.getString(1)));
  }

  /** The target tables of other pipelines, each with its sink. */
  public Map<TableName, String> othersTables() {
    return query(
            "select target_schema, target_table, sink from pgsluice._sluice_streams where (sink,"
                + " prefix) <> (?, ?) and target_table is not null",
            row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public List<Hold> holds() {
    return query(
        "select source_schema, source_table, id, source_column, held, reason, asked from"
            + " pgsluice._sluice_holds"
            + OWN
            + " order by 1, 2, 4",
        row ->
            new Hold(
                row.getString(3),
                name(row),
                row.getString(4),
                row.getString(5),
                row.getString(6),
                row.getString(7)));
  }

  /** Each table's latest, newest first. */
  public List<Sync> syncs(int most) {
    return query(
        """
        select source_schema, source_table, started_at, extract(epoch from ended_at - started_at)::float8, rows, error from (
          select *, row_number() over (partition by sink, prefix, source_schema, source_table order by started_at desc) as age
          from pgsluice._sluice_syncs) s\
        """
            + OWN
            + " and age <= "
            + most
            + " order by started_at desc",
        row ->
            new Sync(
                name(row),
                row.getTimestamp(3).toInstant().toString(),
                row.getObject(4, Double.class),
                row.getObject(5, Long.class),
                row.getString(6)));
  }

  /** A mirror's objects that are {@code waiting} or {@code left out}. */
  public List<Item> objects(String state) {
    return query(
        "select kind, name, reason from pgsluice._sluice_objects"
            + OWN
            + " and state = "
            + Sql.literal(state)
            + " order by 1, 2",
        row -> new Item(row.getString(1), row.getString(2), row.getString(3)));
  }

  private <T> List<T> query(String sql, Session.Mapper<T> mapper) {
    return started() ? session.query(sql, mapper, sink, prefix) : List.of();
  }

  private boolean started() {
    boolean started = Ledger.exists(session);
    if (started) {
      Ledger.checkFormat(session);
    }
    return started;
  }

  private static String name(ResultSet row) throws SQLException {
    return new TableName(row.getString(1), row.getString(2)).toString();
  }
}

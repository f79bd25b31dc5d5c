package io.pgsluice.sink.ledger;

import io.pgsluice.model.Json;
import io.pgsluice.model.Lineage;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The stored states of one source's tables, behind {@code _sluice_tables}. */
public record TableStates(Session session, String sink, String prefix) {
  public static final String SEE_HOLDS = "See its holds in pgsluice._sluice_holds.";

  private static final String SELECT =
      "select detail from pgsluice._sluice_streams where sink = ? and prefix = ?";

  /** The table that a target name belongs to. */
  public record Owner(String sink, String prefix, TableName source) {}

  public List<TableState> all() {
    return session.query(SELECT, TableStates::read, sink, prefix);
  }

  /** The states of these tables, and of those that need tending. */
  public List<TableState> concerning(Collection<TableName> tables) {
    return session.query(
        SELECT
            + " and (needs_tending or (source_schema, source_table) in (select * from"
            + " unnest(?::text[], ?::text[])))",
        TableStates::read,
        sink,
        prefix,
        tables.stream().map(TableName::schema).toArray(String[]::new),
        tables.stream().map(TableName::name).toArray(String[]::new));
  }

  public Optional<TableState> find(TableName source) {
    return session.first(
        SELECT + " and source_schema = ? and source_table = ?",
        TableStates::read,
        sink,
        prefix,
        source.schema(),
        source.name());
  }

  /** Those whose tables have this source table's rows. */
  public List<TableState> of(Lineage lineage) {
    return session.query(
        SELECT + " and lineage = ?", TableStates::read, sink, prefix, lineage.id());
  }

  /** Those whose tables had this name before a rename. */
  public List<TableState> formerly(TableName target) {
    return session.query(
        SELECT + " and formerly = ?", TableStates::read, sink, prefix, Sql.name(target));
  }

  public void forget(TableName source) {
    session.update(
        "delete from pgsluice._sluice_streams where (sink, prefix, source_schema, source_table) ="
            + " (?, ?, ?, ?)",
        sink,
        prefix,
        source.schema(),
        source.name());
  }

  /** Empty if the name is free, or is this source table's own. */
  public Optional<Owner> otherOwner(TableName target, TableName source) {
    return session
        .first(
            "select sink, prefix, source_schema, source_table from pgsluice._sluice_streams where"
                + " target_schema = ? and target_table = ?",
            row ->
                new Owner(
                    row.getString(1),
                    row.getString(2),
                    new TableName(row.getString(3), row.getString(4))),
            target.schema(),
            target.name())
        .filter(owner -> !owner.equals(new Owner(sink, prefix, source)));
  }

  /** The other table of this source that has the name. */
  public Optional<TableState> siblingAt(TableName target, TableName source) {
    return otherOwner(target, source).filter(this::sibling).flatMap(owner -> find(owner.source()));
  }

  public boolean sibling(Owner owner) {
    return owner.sink().equals(sink) && owner.prefix().equals(prefix);
  }

  public void save(TableState state) {
    TableName target = state.live() == null ? null : state.live().table();
    Loading loading = state.loading();
    session.update(
        """
        insert into pgsluice._sluice_streams as s values (?, ?, ?, ?, ?, ?, ?, ?, ?::int8, ?::int8,
          to_timestamp(?::int8 / 1000.0), ?, ?, ?, ?, now())
        on conflict (sink, prefix, source_schema, source_table) do update
        set (target_schema, target_table, state, reason, rows_read, rows_estimated, synced_at, needs_tending, lineage, formerly, detail, reading_since) =
          (excluded.target_schema, excluded.target_table, excluded.state, excluded.reason, excluded.rows_read,
           excluded.rows_estimated, excluded.synced_at, excluded.needs_tending, excluded.lineage, excluded.formerly, excluded.detail,
          case when excluded.rows_read >= s.rows_read then s.reading_since else now() end)\
        """,
        sink,
        prefix,
        state.source().schema(),
        state.source().name(),
        target == null ? null : target.schema(),
        target == null ? null : target.name(),
        state.label(),
        Stream.of(state.delay(), state.reason(), state.holds().isEmpty() ? null : SEE_HOLDS)
            .filter(Objects::nonNull)
            .reduce((a, b) -> a + " " + b)
            .orElse(null),
        loading == null ? null : loading.rows(),
        loading == null || loading.estimatedRows() < 0 ? null : loading.estimatedRows(),
        state.live() != null && state.live().sync().polled()
            ? state.live().sync().startedMillis()
            : null,
        state.needsTending(),
        state.live() == null ? null : state.live().lineage(),
        Optional.ofNullable(state.live())
            .map(TableState.Live::formerly)
            .map(Sql::name)
            .orElse(null),
        Json.write(state));
  }

  private static TableState read(ResultSet row) throws SQLException {
    return Json.read(row.getString(1), TableState.class);
  }
}

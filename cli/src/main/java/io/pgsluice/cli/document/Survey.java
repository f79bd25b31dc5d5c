package io.pgsluice.cli.document;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.catalog.Description;
import io.pgsluice.cli.report.Grid;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.config.Problems;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.source.table.Cursor;
import io.pgsluice.source.table.Selector;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Topics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a database has to replicate.
 *
 * @param logical whether its server has {@code wal_level = logical}
 */
public record Survey(String database, boolean logical, List<Table> tables) {
  /**
   * A table or a view.
   *
   * @param rows Postgres' estimate, if it has one
   * @param cursors the columns whose types a cursor can have
   */
  public record Table(
      String name,
      String schema,
      boolean view,
      @Nullable Long rows,
      long bytes,
      List<String> key,
      List<String> modes,
      List<String> cursors,
      List<Attribute> columns) {}

  /** A column. */
  public record Attribute(String name, String type) {}

  public static Survey of(Session session) {
    boolean logical = session.text("show wal_level").equals("logical");
    Map<Long, Catalog.Listed> listed =
        Catalog.list(session).stream()
            .filter(table -> !table.name().equals(Description.TABLE))
            .collect(Collectors.toMap(Catalog.Listed::oid, table -> table));
    // Measuring the files would wait for locks.
    Map<Long, Long> bytes =
        session
            .query(
                """
                select c.oid::int8, (greatest(c.relpages, 0) + coalesce(t.relpages, 0))::int8 * current_setting('block_size')::int
                from pg_class c left join pg_class t on t.oid = c.reltoastrelid where not c.relispartition or c.relkind <> 'p'\
                """,
                row -> Map.entry(row.getLong(1), row.getLong(2)))
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    Set<Long> partitions =
        Set.copyOf(
            session.query(
                "select oid::int8 from pg_class where relispartition", row -> row.getLong(1)));
    SourceConfig defaults = new SourceConfig(Map.of("name", "survey"), new Problems());
    Selector selector =
        new Selector(defaults, new Topics(defaults.prefix(), Map.of()), "", List.of());
    List<Table> tables = new ArrayList<>();
    for (CatalogTable table :
        Catalog.describe(
            session,
            found -> listed.containsKey(found.oid()) && !partitions.contains(found.oid()))) {
      Catalog.Listed entry = requireNonNull(listed.get(table.oid()));
      SourceTable selected = selector.select(table, session.majorVersion(), 0);
      List<String> cursors =
          table.columns().stream()
              .filter(column -> Cursor.Kind.of(column).isPresent())
              .map(CatalogColumn::name)
              .toList();
      List<String> modes =
          Stream.of(SyncSettings.Mode.values())
              .filter(
                  mode ->
                      switch (mode) {
                        case CDC ->
                            logical && entry.replicable() && selected.withoutIdentity().isEmpty();
                        case INCREMENTAL -> !cursors.isEmpty();
                        case FULL_REFRESH -> true;
                      })
              .map(SyncSettings.Mode::typed)
              .toList();
      tables.add(
          new Table(
              table.name().toString(),
              table.name().schema(),
              !entry.table(),
              table.estimatedRows() < 0 ? null : table.estimatedRows(),
              table.members().stream()
                  .mapToLong(member -> bytes.getOrDefault(member.oid(), 0L))
                  .sum(),
              table.root().key(),
              modes,
              cursors,
              table.columns().stream()
                  .map(column -> new Attribute(column.name(), column.declaredSql()))
                  .toList()));
    }
    tables.sort(Comparator.comparing(Table::name));
    return new Survey(session.text("select current_database()"), logical, tables);
  }

  /** Those of the session's cluster that its role may open. */
  public static List<String> databases(Session session) {
    return session.texts(
        "select datname from pg_database where datallowconn and not datistemplate and"
            + " has_database_privilege(oid, 'connect') order by 1");
  }

  public void print(Terminal terminal, boolean withColumns) {
    terminal.print(
        "Database "
            + database
            + " has "
            + Words.count(tables.size(), "table")
            + "."
            + (logical ? "" : " For cdc, its server needs wal_level = logical."));
    Grid grid = new Grid("TABLE", "ROWS", "SIZE", "KEY", "MODES", "COLUMNS");
    tables.forEach(
        table ->
            grid.add(
                table.name() + (table.view() ? " (view)" : ""),
                Words.number(table.rows()),
                table.rows() == null ? "" : Words.bytes(table.bytes()),
                String.join(", ", table.key()),
                String.join(", ", table.modes()),
                withColumns
                    ? Sql.list(table.columns(), column -> column.name() + " " + column.type())
                    : table.columns().size()));
    grid.print(terminal);
  }
}

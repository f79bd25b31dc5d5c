package io.pgsluice.source.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.control.Scope;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Column;
import io.pgsluice.model.Decimals;
import io.pgsluice.model.Key;
import io.pgsluice.model.Lineage;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.type.BuiltinTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A selected table, as one look at the catalog found it.
 *
 * @param definition that of the rows that are sent
 * @param logged that of all its columns, which the log has
 * @param computed the positions of the generated columns that the log leaves out
 * @param window the rows that a read takes, if it is an increment
 * @param scope the same, if it is of some partitions
 */
public record SourceTable(
    CatalogTable catalog,
    Selection selection,
    TableDefinition definition,
    TableDefinition logged,
    List<Integer> computed,
    Shape shape,
    List<Finding> findings,
    @Nullable Window window,
    @Nullable Scope scope) {

  /** {@code publicationEntry} changes when the table leaves the publication and comes back. */
  static SourceTable of(
      CatalogTable table,
      String topic,
      Selection selection,
      List<Integer> computed,
      long publicationEntry,
      @Nullable Lineage lineage) {
    List<Column> columns = new ArrayList<>();
    for (CatalogColumn described : table.columns()) {
      Column column =
          described.toColumn(
              lineage != null && selection.shows(columns.size())
                  ? table.fill(described.name())
                  : null);
      // Rounded keys could be the same for two rows.
      boolean converted =
          column.type() == BuiltinTypes.NUMERIC
              && selection.decimals() != Decimals.DECIMAL
              && !(selection.decimals() == Decimals.FLOAT64
                  && selection.key().contains(columns.size()));
      columns.add(converted ? column.as(selection.decimals()) : column);
    }
    TableDefinition logged =
        TableDefinition.of(table.name(), topic, columns, selection.key(), lineage);

    return new SourceTable(
        table,
        selection,
        logged.pick(selection.kept()),
        logged,
        computed,
        Shape.of(table, logged, selection, publicationEntry),
        List.of(),
        null,
        null);
  }

  public SourceTable with(List<Finding> more) {
    return new SourceTable(
        catalog,
        selection,
        definition,
        logged,
        computed,
        shape,
        Stream.concat(findings.stream(), more.stream()).toList(),
        window,
        scope);
  }

  public SourceTable within(@Nullable Window rows) {
    return new SourceTable(
        catalog, selection, definition, logged, computed, shape, findings, rows, null);
  }

  public SourceTable limitedTo(Scope rows) {
    return new SourceTable(
        catalog, selection, definition, logged, computed, shape, findings, null, rows);
  }

  /**
   * For changes that still have columns that were dropped since. Only for a table that is not
   * restricted.
   */
  public SourceTable trailedBy(List<Column> dropped) {
    if (dropped.isEmpty()) {
      return this;
    }
    List<Column> columns = new ArrayList<>(logged.columns());
    for (Column column : dropped) {
      String name = column.name();
      while (columns.stream().map(Column::name).toList().contains(name)) {
        name += "__dropped";
      }
      columns.add(column.named(name));
    }
    TableDefinition longer =
        TableDefinition.of(name(), logged.topic(), columns, logged.key(), logged.lineage());
    return new SourceTable(
        catalog, selection, longer, longer, computed, shape, findings, window, scope);
  }

  public TableName name() {
    return catalog.name();
  }

  /** Why it cannot be replicated, with the remedy. */
  public @Nullable String problem() {
    return findings.isEmpty() ? null : findings.stream().map(Finding::text).collect(joining(" "));
  }

  public boolean followsLog() {
    return selection.mode() == SyncSettings.Mode.CDC;
  }

  /**
   * Whether a read can go on. A look finds the changes that this lets pass, and has their rows read
   * afterwards.
   */
  public boolean readsAs(CatalogTable now) {
    Function<CatalogTable, List<?>> outline =
        table ->
            List.of(
                table.name(),
                table.root().key(),
                table.columns().stream().map(column -> column.toColumn(null)).toList());
    return outline.apply(catalog).equals(outline.apply(now))
        && (catalog.columnVersions().equals(now.columnVersions())
            || catalog.root().file() == now.root().file());
  }

  /** The columns that are sent. */
  public List<CatalogColumn> columns() {
    return selection.kept().stream().map(catalog.columns()::get).toList();
  }

  public List<CatalogColumn> keyColumns() {
    return selection.key().stream().map(catalog.columns()::get).toList();
  }

  /** The columns by which a read is cut into chunks. */
  public List<CatalogColumn> orderColumns() {
    return window == null
        ? keyColumns()
        : Stream.concat(
                Stream.of(requireNonNull(selection.cursor()).column()), keyColumns().stream())
            .distinct()
            .toList();
  }

  /** Where a row stands in that order. */
  public Key placeOf(Row row) {
    return new Key(
        orderColumns().stream()
            .map(
                column ->
                    Optional.ofNullable(row.cell(columns().indexOf(column)))
                        .orElseThrow(() -> new CompletionException(faultyKey())))
            .toList());
  }

  public SluiceException faultyKey() {
    return SluiceException.fatal(
        "its key is null in a row, or the same in two. Correct table."
            + name()
            + ".key, or the rows");
  }

  /** Whether some rows, columns or values are kept from Kafka. */
  public boolean restricted() {
    return narrowed() || !selection.masking().columns().isEmpty();
  }

  /** Whether some rows or columns are. */
  public boolean narrowed() {
    return selection.filter() != null || selection.kept().size() < catalog.columns().size();
  }

  /**
   * Whether an update needs all of its values: for a template, or since the sink may not have the
   * row.
   */
  public boolean sinkMayLack(Change change) {
    return selection.skipsFirstRead()
        || selection.masking().hasTemplate()
        || (selection.filter() != null
            && (change.changesKey() || !selection.key().containsAll(selection.filter().inputs())));
  }

  /**
   * Lets keys of an extension's type be compared by the operators that order them. A filter or a
   * view may rely on the database's own search path.
   */
  public String searchPath() {
    String schemas =
        "pg_catalog"
            + catalog.operatorSchemas().stream()
                .map(schema -> ", " + Sql.name(schema))
                .collect(joining());
    return selection.filter() == null && catalog.root().logged() && !selection.declaredKey()
        ? "set local search_path = " + schemas
        : "set local search_path to default; select pg_catalog.set_config('search_path', "
            + Sql.literal(schemas)
            + " || coalesce(', ' || nullif(pg_catalog.current_setting('search_path'), ''), ''),"
            + " true)";
  }

  /**
   * The table and those of its partitions whose updates would fail, or lack the key, once
   * published.
   */
  public List<CatalogMember> withoutIdentity() {
    List<String> key = keyColumns().stream().map(CatalogColumn::name).toList();
    return catalog.members().stream().filter(member -> !member.identifiesBy(key)).toList();
  }

  /**
   * Postgres 18 refuses updates of a published table whose full identity takes in a virtual column.
   */
  public boolean virtualColumnInIdentity() {
    return catalog.columns().stream().anyMatch(column -> column.generation().equals("v"))
        && (!withoutIdentity().isEmpty()
            || catalog.members().stream().anyMatch(CatalogMember::full));
  }
}

package io.pgsluice.source.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Column;
import io.pgsluice.model.Decimals;
import io.pgsluice.model.Key;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A selected table, as one look at the catalog found it.
 *
 * @param definition that of the rows that are sent
 * @param logged that of all its columns, which the log has
 * @param computed the positions of the generated columns that the log leaves out
 * @param terms what its fingerprint holds besides the catalog
 * @param window the rows that a read takes, if it is an increment
 */
public record SourceTable(
    CatalogTable catalog,
    Selection selection,
    TableDefinition definition,
    TableDefinition logged,
    List<Integer> computed,
    String terms,
    Fingerprint fingerprint,
    List<Finding> findings,
    @Nullable Window window) {

  /** {@code publicationEntry} changes when the table leaves the publication and comes back. */
  static SourceTable of(
      CatalogTable table,
      String topic,
      Selection selection,
      List<Integer> computed,
      long publicationEntry) {
    List<Column> columns = new ArrayList<>();
    for (CatalogColumn described : table.columns()) {
      Column column = described.toColumn();
      // Rounded keys could be the same for two rows.
      boolean converted =
          column.type() == BuiltinTypes.NUMERIC
              && selection.decimals() != Decimals.DECIMAL
              && !(selection.decimals() == Decimals.FLOAT64
                  && selection.key().contains(columns.size()));
      columns.add(converted ? column.as(selection.decimals()) : column);
    }
    TableDefinition logged = TableDefinition.of(table.name(), topic, columns, selection.key());
    TableDefinition sent =
        selection.kept().size() == columns.size()
            ? logged
            : TableDefinition.of(
                table.name(),
                topic,
                selection.kept().stream().map(columns::get).toList(),
                selection.key().stream().map(selection.kept()::indexOf).toList());
    String terms = publicationEntry + selection.terms();
    return new SourceTable(
        table,
        selection,
        sent,
        logged,
        computed,
        terms,
        Fingerprint.of(table, terms),
        List.of(),
        null);
  }

  public SourceTable with(List<Finding> more) {
    return new SourceTable(
        catalog,
        selection,
        definition,
        logged,
        computed,
        terms,
        fingerprint,
        Stream.concat(findings.stream(), more.stream()).toList(),
        window);
  }

  public SourceTable within(@Nullable Window rows) {
    return new SourceTable(
        catalog, selection, definition, logged, computed, terms, fingerprint, findings, rows);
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

  public boolean hasSameRowsAs(CatalogTable now) {
    return fingerprint.describesSameRows(Fingerprint.of(now, terms));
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

  /** Whether some rows or columns are kept from Kafka. */
  public boolean restricted() {
    return selection.filter() != null || selection.kept().size() < catalog.columns().size();
  }

  /**
   * Whether the sink may not have the row that an update changes, and so needs all of its values.
   */
  public boolean sinkMayLack(Change change) {
    return selection.skipsFirstRead()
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

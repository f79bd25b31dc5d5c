package io.pgsluice.source.table;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A selected table, as one look at the catalog found it.
 *
 * @param computed the positions of the generated columns that the log leaves out
 * @param publicationEntry changes when the table leaves the publication and comes back
 * @param problem why it cannot be replicated, with the remedy
 */
public record SourceTable(
    CatalogTable catalog,
    TableDefinition definition,
    List<Integer> computed,
    long publicationEntry,
    Fingerprint fingerprint,
    int generation,
    @Nullable String problem) {

  public static SourceTable of(
      CatalogTable table, String topic, int majorVersion, long publicationEntry, int generation) {
    List<CatalogColumn> columns = table.columns();
    List<Integer> computed =
        IntStream.range(0, columns.size())
            .filter(
                i ->
                    columns.get(i).generated()
                        && (majorVersion < 18 || columns.get(i).generation().equals("v")))
            .boxed()
            .toList();
    List<String> names = columns.stream().map(CatalogColumn::name).toList();
    List<Integer> declaredKey = table.root().key().stream().map(names::indexOf).toList();
    List<Integer> key = Collections.disjoint(declaredKey, computed) ? declaredKey : List.of();
    TableDefinition definition =
        TableDefinition.of(
            table.name(), topic, columns.stream().map(CatalogColumn::toColumn).toList(), key);
    return new SourceTable(
        table,
        definition,
        computed,
        publicationEntry,
        Fingerprint.of(table, key, publicationEntry),
        generation,
        null);
  }

  public SourceTable withProblem(String reason) {
    return new SourceTable(
        catalog, definition, computed, publicationEntry, fingerprint, generation, reason);
  }

  public TableName name() {
    return catalog.name();
  }

  public List<CatalogColumn> keyColumns() {
    return definition.key().stream().map(catalog.columns()::get).toList();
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

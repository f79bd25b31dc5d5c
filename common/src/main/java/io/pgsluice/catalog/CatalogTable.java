package io.pgsluice.catalog;

import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.stream.Stream;

/**
 * A table in the catalog, and what the session's role may do with it.
 *
 * @param operatorSchemas where the operators that compare its key live
 * @param columnVersions changes whenever one of its columns is altered
 * @param unreadable the columns that the role may not select
 */
public record CatalogTable(
    CatalogMember root,
    List<CatalogMember> leaves,
    boolean partitioned,
    List<CatalogColumn> columns,
    List<String> operatorSchemas,
    String columnVersions,
    long estimatedRows,
    boolean schemaUsable,
    boolean selectable,
    List<String> unreadable,
    boolean rowSecurity) {

  public TableName name() {
    return root.name();
  }

  public long oid() {
    return root.oid();
  }

  public List<String> columnNames() {
    return columns.stream().map(CatalogColumn::name).toList();
  }

  public List<CatalogMember> members() {
    return Stream.concat(Stream.of(root), leaves.stream()).toList();
  }

  /** What to put after FROM or LOCK: an inheritance parent stands for its own rows alone. */
  public String fromSql() {
    return (partitioned ? "" : "only ") + Sql.name(name());
  }
}

package io.pgsluice.catalog;

import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table in the catalog, and what the session's role may do with it.
 *
 * @param operatorSchemas where the operators that compare its key live
 * @param columnVersions for each attribute number, dropped ones too, the transaction that last
 *     altered it
 * @param unreadable the columns that the role may not select
 */
public record CatalogTable(
    CatalogMember root,
    List<CatalogMember> leaves,
    boolean partitioned,
    List<CatalogColumn> columns,
    List<String> operatorSchemas,
    List<Long> columnVersions,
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

  /** The value of a column in the rows that are older than it, as far as some member tells. */
  public @Nullable String fill(String column) {
    return members().stream()
        .map(member -> member.fills().get(column))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Whether nothing but the estimate differs. */
  public boolean sameAs(CatalogTable other) {
    return equals(
        new CatalogTable(
            other.root,
            other.leaves,
            other.partitioned,
            other.columns,
            other.operatorSchemas,
            other.columnVersions,
            estimatedRows,
            other.schemaUsable,
            other.selectable,
            other.unreadable,
            other.rowSecurity));
  }
}

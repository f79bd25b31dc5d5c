package io.pgsluice.source.table;

import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.model.Digest;
import io.pgsluice.model.Json;
import java.util.List;

/**
 * Tells whether a table's rows may have changed with no row event.
 *
 * @param shape a hash of its identity, columns, partitions, settings and place in the publication
 * @param file changes when it is rewritten, for whatever reason
 * @param columns changes when a column is altered, with or without a rewrite
 */
public record Fingerprint(String shape, long file, String columns) {

  static Fingerprint of(CatalogTable table, String terms) {
    List<Long> leafFiles = table.leaves().stream().map(CatalogMember::file).toList();
    String shape =
        Json.write(
            List.of(
                table.oid(), table.name(), table.root().key(), table.columns(), leafFiles, terms));
    return new Fingerprint(
        Digest.of(shape, 16), table.root().file(), Digest.of(table.columnVersions(), 8));
  }

  /** A rewrite alone (VACUUM FULL, TRUNCATE) changes no row behind the log's back. */
  public boolean describesSameRows(Fingerprint now) {
    return shape.equals(now.shape) && (file == now.file || columns.equals(now.columns));
  }
}

package io.pgsluice.harness.benchmark;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Compares tables by a sum of their rows' hashes, with the target's values cast to the source's
 * types.
 */
final class Checksums {
  private final Replication replication;
  private final List<CatalogTable> tables;
  private final List<String> wanted;

  /** Of the source as it is now. */
  Checksums(Replication replication) {
    this.replication = replication;
    this.tables = Catalog.describe(replication.source(), Catalog.Listed::replicable);
    this.wanted = tables.stream().map(table -> replication.source().text(sumSql(table))).toList();
  }

  boolean equal() {
    Session target = replication.target();
    String live =
        target.test("select true from pg_attribute where attname = '_sluice_deleted'")
            ? " where not _sluice_deleted"
            : "";
    try {
      return IntStream.range(0, tables.size())
          .allMatch(i -> target.text(sumSql(tables.get(i)) + live).equals(wanted.get(i)));
    } catch (SluiceException e) {
      if (e.catalogMoved()) {
        return false;
      }
      throw e;
    }
  }

  /**
   * When the target's rows were all there. A table can be filled under another name, so its entry
   * in the catalog counts too.
   */
  Instant arrival(CommitLog commits) {
    return tables.stream()
        .map(table -> Sql.name(table.name()))
        .flatMap(
            table ->
                replication
                    .target()
                    .query(
                        "select writer::text::int8, pg_xact_commit_timestamp(writer) from (select"
                            + " xmin from "
                            + table
                            + " union select xmin from pg_class where oid = ?::regclass) w (writer)"
                            + " order by 2 desc limit 1",
                        row -> commits.when(row.getLong(1), row.getTimestamp(2).toInstant()),
                        table)
                    .stream())
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  private static String sumSql(CatalogTable table) {
    return "select count(*) || ' ' || coalesce(sum(hashtextextended(row("
        + Sql.list(table.columns(), column -> Sql.name(column.name()) + "::" + column.declaredSql())
        + ")::text, 0)), 0) from "
        + Sql.name(table.name());
  }
}

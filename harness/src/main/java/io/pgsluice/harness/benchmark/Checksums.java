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
import java.util.Optional;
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
    this.tables =
        Catalog.describe(
            replication.source(),
            Catalog.list(replication.source()).stream().mapToLong(Catalog.Listed::oid).toArray());
    this.wanted = tables.stream().map(table -> replication.source().text(sumSql(table))).toList();
  }

  /** If the target is equal: when the last transaction that it took to get there committed. */
  Optional<Instant> equalSince() {
    Session target = replication.target();
    String live =
        target.test("select true from pg_attribute where attname = '_sluice_deleted'")
            ? " where not _sluice_deleted"
            : "";
    try {
      return IntStream.range(0, tables.size())
              .allMatch(i -> target.text(sumSql(tables.get(i)) + live).equals(wanted.get(i)))
          ? tables.stream()
              .map(table -> lastCommit(target, Sql.name(table.name())))
              .max(Comparator.naturalOrder())
          : Optional.empty();
    } catch (SluiceException e) {
      if (e.catalogMoved()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** A table can be filled under another name, so its own entry in the catalog counts too. */
  private static Instant lastCommit(Session target, String table) {
    return target
        .query(
            "select max(pg_xact_commit_timestamp(writer)) from (select xmin from "
                + table
                + " union select xmin from pg_class where oid = ?::regclass) w (writer)",
            row -> row.getTimestamp(1).toInstant(),
            table)
        .get(0);
  }

  private static String sumSql(CatalogTable table) {
    return "select count(*) || ' ' || coalesce(sum(hashtextextended(row("
        + Sql.list(table.columns(), column -> Sql.name(column.name()) + "::" + column.declaredSql())
        + ")::text, 0)), 0) from "
        + Sql.name(table.name());
  }
}

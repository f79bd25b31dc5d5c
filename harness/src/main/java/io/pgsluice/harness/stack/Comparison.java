package io.pgsluice.harness.stack;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Compares a database's rows on the two sides, as Postgres prints them. Target tables must have the
 * source's names.
 */
public record Comparison(Session source, Session target, boolean mirror) {
  private static final int SHOWN = 3;

  public Comparison(Session source, Session target) {
    this(source, target, false);
  }

  /** For each table that differs, some of the rows that only one side has. */
  public Map<TableName, String> differences() {
    Map<TableName, String> differences = new LinkedHashMap<>();
    for (CatalogTable table : Catalog.describe(source, Catalog.Listed::replicable)) {
      difference(table).ifPresent(text -> differences.put(table.name(), text));
    }
    return differences;
  }

  private Optional<String> difference(CatalogTable table) {
    String select =
        "select row("
            + Sql.list(table.columns(), column -> Sql.name(column.name()))
            + ")::text from ";
    Map<String, Integer> surplus = new HashMap<>();
    try {
      target.copyOut(
          select
              + (mirror ? table.fromSql() : Sql.name(table.name()) + " where not _sluice_deleted"),
          1,
          row -> count(surplus, row, -1));
    } catch (SluiceException e) {
      if (!e.catalogMoved()) {
        throw e;
      }
      return Optional.of(e.reason());
    }
    source.copyOut(select + table.fromSql(), 1, row -> count(surplus, row, 1));
    return surplus.isEmpty()
        ? Optional.empty()
        : Optional.of(
            surplus.size()
                + " rows, such as "
                + surplus.entrySet().stream()
                    .limit(SHOWN)
                    .map(
                        row ->
                            (row.getValue() > 0 ? "source only " : "target only ")
                                + row.getKey().substring(0, Math.min(300, row.getKey().length())))
                    .toList());
  }

  private static boolean count(Map<String, Integer> surplus, Row row, int copies) {
    surplus.merge(requireNonNull(row.cell(0)), copies, (a, b) -> a + b == 0 ? null : a + b);
    return true;
  }
}

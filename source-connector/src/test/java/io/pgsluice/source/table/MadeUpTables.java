package io.pgsluice.source.table;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.config.Problems;
import io.pgsluice.source.config.SourceConfig;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Selects tables that exist in no database. */
public final class MadeUpTables {
  private MadeUpTables() {}

  public static SourceTable selected(
      int majorVersion, CatalogMember root, CatalogColumn... columns) {
    return selected(Map.of("name", "p"), majorVersion, root, columns);
  }

  static SourceTable selected(
      Map<String, String> settings,
      int majorVersion,
      CatalogMember root,
      CatalogColumn... columns) {
    return new Selector(
            new SourceConfig(settings, new Problems()),
            new Topics("p", Map.of()),
            "server",
            List.of())
        .select(
            new CatalogTable(
                root,
                List.of(),
                false,
                List.of(columns),
                List.of(),
                Collections.nCopies(columns.length, 1L),
                0,
                true,
                true,
                List.of(),
                false),
            majorVersion,
            1);
  }
}

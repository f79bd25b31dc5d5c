package io.pgsluice.harness.simulation;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.config.Problems;
import io.pgsluice.model.Change;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.table.Selector;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Topics;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The source's tables. Each has an id, a value and a document, which is out of line where there is
 * a key.
 */
enum Table {
  FIRST(0, true),
  SECOND(1, true),
  KEYLESS(2, false);

  static final List<Table> ALL = List.of(values());
  static final int DOCUMENT = 2;

  final int index;
  private final boolean keyed;

  Table(int index, boolean keyed) {
    this.index = index;
    this.keyed = keyed;
  }

  private static final List<TableDefinition> DEFINITIONS =
      ALL.stream()
          .map(
              table ->
                  table
                      .selected(new SourceConfig(Map.of("name", Simulation.PREFIX), new Problems()))
                      .definition())
          .toList();

  static Table of(TableName name) {
    return valueOf(name.name());
  }

  boolean keyed() {
    return keyed;
  }

  TableName tableName() {
    return new TableName("public", name());
  }

  TableDefinition definition() {
    return DEFINITIONS.get(index);
  }

  boolean has(Change change) {
    return change.definition().id().equals(definition().id());
  }

  String setting(String name) {
    return "table." + this + "." + name;
  }

  SourceTable selected(SourceConfig config) {
    List<String> names = List.of("id", "v", "document");
    List<CatalogColumn> columns =
        IntStream.range(0, names.size())
            .mapToObj(
                i ->
                    new CatalogColumn(
                        i + 1,
                        names.get(i),
                        25,
                        -1,
                        "text",
                        25,
                        -1,
                        "text",
                        "",
                        "",
                        null,
                        List.of(),
                        Map.of(),
                        "",
                        0))
            .toList();
    CatalogMember root =
        new CatalogMember(
            index,
            tableName(),
            1,
            null,
            keyed ? "d" : "f",
            keyed ? List.of("id") : List.of(),
            true,
            true,
            Map.of(),
            List.of());
    return new Selector(config, new Topics(Simulation.PREFIX, Map.of()), "server", List.of())
        .select(
            new CatalogTable(
                root,
                List.of(),
                false,
                columns,
                List.of(),
                List.of(1L, 1L, 1L),
                0,
                true,
                true,
                List.of(),
                false),
            18,
            1);
  }
}

package io.pgsluice.source.table;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.catalog.Description;
import io.pgsluice.model.Lineage;
import io.pgsluice.source.config.SourceConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Applies the settings to the catalog's tables, and remembers whatever has to follow renames. */
public final class Selector {
  private final SourceConfig config;
  private final Topics topics;
  private final String origin;
  private boolean settled;
  private final Map<Long, Restriction> restrictions = new HashMap<>();

  public Selector(SourceConfig config, Topics topics, String origin, List<Restriction> known) {
    this.origin = origin;
    this.config = config;
    this.topics = topics;
    known.forEach(restriction -> restrictions.put(restriction.oid(), restriction));
    settled = known.stream().anyMatch(restriction -> restriction.masks() != null);
  }

  /** From now on, a table that is not known has come after the masks. */
  public void settle() {
    settled = true;
  }

  public SourceTable select(CatalogTable table, int majorVersion, long publicationEntry) {
    boolean logged = config.followsLog(table.name());
    List<CatalogColumn> columns = table.columns();
    List<Integer> computed =
        IntStream.range(0, columns.size())
            .filter(
                i ->
                    logged
                        && columns.get(i).generated()
                        && (majorVersion < 18 || columns.get(i).generation().equals("v")))
            .boxed()
            .toList();
    TableSettings settings = new TableSettings(config.settings(), table, computed);
    Selection selection = settings.resolve(restrictions.get(table.oid()), settled);
    restrictions.compute(table.oid(), (oid, earlier) -> selection.restriction());
    return SourceTable.of(
            table,
            topics.of(table.name()),
            selection,
            computed,
            logged ? publicationEntry + disclosed(table) : 0,
            logged
                ? new Lineage(
                    origin, table.oid(), table.columnVersions().size(), table.partitioned())
                : null)
        .with(settings.findings());
  }

  /** Other settings disclose other descriptions, which takes a new read of them. */
  private int disclosed(CatalogTable table) {
    return table.name().equals(Description.TABLE) ? config.capture().terms().hashCode() : 0;
  }
}

package io.pgsluice.source.slot;

import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.source.table.Finding;
import io.pgsluice.source.table.RowFilter;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What keeps a table from being replicated that the source cannot mend itself, with the statement
 * that does.
 */
final class TableChecks {

  private final SourceConfig config;
  private final Session session;
  private final Publication publication;
  private final String role;

  TableChecks(SourceConfig config, Session session, Publication publication) {
    this.session = session;
    this.config = config;
    this.publication = publication;
    this.role = Sql.name(session.text("select current_user"));
  }

  static String setFullSql(CatalogMember member) {
    return "ALTER TABLE " + Sql.name(member.name()) + " REPLICA IDENTITY FULL;";
  }

  /** What must run before these tables are published, or their updates would fail. */
  static String identityFirst(List<SourceTable> tables) {
    return tables.stream()
        .flatMap(table -> table.withoutIdentity().stream())
        .map(member -> setFullSql(member) + " ")
        .collect(joining());
  }

  /** Returns the table with its findings. */
  SourceTable judge(SourceTable table) {
    List<Finding> findings = new ArrayList<>();
    access(table, text -> findings.add(new Finding(SourceConfig.TABLES.name(), text)));
    if (table.followsLog()) {
      partitions(
          table.catalog(), text -> findings.add(new Finding(SourceConfig.TABLES.name(), text)));
      // A key that is left out has a finding of its own.
      if (table.columns().stream()
              .map(CatalogColumn::name)
              .toList()
              .containsAll(table.catalog().root().key())
          || table.problem() == null) {
        identity(
            table, text -> findings.add(new Finding(SourceConfig.KEYLESS_TABLES.name(), text)));
      }
      publishing(table, text -> findings.add(new Finding(SourceConfig.PUBLICATION.name(), text)));
    }
    if (table.problem() == null) {
      findings.addAll(new MaskChecks(config, session, table).findings());
    }
    Optional.ofNullable(table.selection().filter())
        .flatMap(filter -> filter.problem(session, table))
        .ifPresent(
            text ->
                findings.add(
                    new Finding(
                        config.settings().keyOf(SyncSettings.FILTER, table.name()),
                        "The filter of " + table.name() + " " + text)));
    return table.with(findings);
  }

  private void access(SourceTable selected, Consumer<String> report) {
    CatalogTable table = selected.catalog();
    TableName name = table.name();
    if (!table.schemaUsable()) {
      report.accept(
          "The role may not use the schema of "
              + name
              + ". Run: GRANT USAGE ON SCHEMA "
              + Sql.name(name.schema())
              + " TO "
              + role
              + ";");
    }
    String grant = "Run: GRANT SELECT ON " + Sql.name(name) + " TO " + role + ";";
    RowFilter filter = selected.selection().filter();
    List<String> lacking =
        Stream.concat(
                selected.selection().kept().stream(),
                filter == null ? Stream.empty() : filter.inputs().stream())
            .distinct()
            .map(table.columnNames()::get)
            .filter(table.unreadable()::contains)
            .toList();
    if (!table.selectable()
        && (selected.followsLog() || table.unreadable().size() == table.columns().size())) {
      report.accept("The role may not read " + name + ". " + grant);
    } else if (!lacking.isEmpty()) {
      report.accept(
          "The role may not read all of "
              + name
              + ". "
              + grant
              + " Or set table."
              + name
              + ".columns.exclude to "
              + Sql.list(table.unreadable(), Sql::name));
    }
    if (table.rowSecurity()) {
      report.accept(
          "Row security would hide rows of "
              + name
              + " from the role. Run: ALTER ROLE "
              + role
              + " BYPASSRLS;");
    }
  }

  private static void partitions(CatalogTable table, Consumer<String> report) {
    table.leaves().stream()
        .filter(leaf -> !leaf.logged())
        .forEach(
            leaf ->
                report.accept(
                    "Partition "
                        + leaf.name()
                        + " of "
                        + table.name()
                        + " is unlogged or foreign, so its changes are not in the log. Detach it,"
                        + " or run: ALTER TABLE "
                        + Sql.name(leaf.name())
                        + " SET LOGGED;"));
  }

  private void identity(SourceTable table, Consumer<String> report) {
    List<CatalogMember> lacking = table.withoutIdentity();
    if (table.virtualColumnInIdentity()) {
      report.accept(
          table.name()
              + " has a virtual generated column, so it needs a key as its replica identity:"
              + " publishing it otherwise would make its updates fail. Give it a primary key and"
              + " run: ALTER TABLE "
              + Sql.name(table.name())
              + " REPLICA IDENTITY DEFAULT;");
    } else if (!lacking.isEmpty()
        && !(config.setsFull(table.name()) && lacking.stream().allMatch(CatalogMember::owned))) {
      report.accept(
          table.name()
              + " has no usable replica identity, so publishing it would make its updates fail. "
              + (config.setsFull(table.name())
                  ? "The role does not own it; as its owner, run: "
                  : "Give it a primary key that is not deferrable, set keyless.tables to set_full,"
                      + " or run: ")
              + lacking.stream().map(TableChecks::setFullSql).collect(joining(" ")));
    }
  }

  private void publishing(SourceTable table, Consumer<String> report) {
    CatalogTable catalog = table.catalog();
    Publication.Entry entry = publication.entries().get(catalog.oid());
    publication
        .manager()
        .filter(prefix -> !prefix.equals(config.prefix()))
        .ifPresent(
            prefix ->
                report.accept(
                    "The publication belongs to the source with prefix "
                        + prefix
                        + ". Set publication to another name, or if that source is gone run:"
                        + " COMMENT ON PUBLICATION "
                        + Sql.name(publication.name())
                        + " IS NULL;"));
    if (!publication.allOperations()) {
      report.accept(
          "The publication leaves out some operations. Run: "
              + publication.alterSql("SET (publish = 'insert, update, delete, truncate')"));
    }
    if (!publication.storedGenerated()
        && catalog.columns().stream().anyMatch(column -> column.generation().equals("s"))) {
      report.accept(
          "The publication leaves out the generated columns of "
              + table.name()
              + ". Run: "
              + publication.alterSql("SET (publish_generated_columns = stored)"));
    }
    if (catalog.partitioned() && !publication.viaRoot()) {
      report.accept(
          "The publication sends the partitions of "
              + table.name()
              + " under their own names. Run: "
              + publication.alterSql("SET (publish_via_partition_root = true)"));
    } else if (entry == null && !(publication.owned() && catalog.root().owned())) {
      report.accept(
          table.name()
              + " is not in the publication, and only the owner of both may add it, on the primary."
              + (table.virtualColumnInIdentity()
                  ? ""
                  : " Have an administrator run: "
                      + identityFirst(List.of(table))
                      + publication.addSql(table.name())));
    } else if (entry != null && entry.filtered()) {
      report.accept(
          "The publication filters the rows or columns of "
              + table.name()
              + ", so the log would disagree with a read. Run: "
              + publication.dropSql(table.name())
              + " "
              + publication.addSql(table.name()));
    }
  }
}

package io.pgsluice.cli.plan;

import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.Names;
import io.pgsluice.source.table.SourceTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds target tables that are somebody else's, which neither connector can tell before it runs.
 */
final class Clashes {
  private static final String IDENTITY =
      "select concat_ws(' ', pg_postmaster_start_time(), oid, datname) from pg_database where"
          + " datname = current_database()";

  private Clashes() {}

  /**
   * Empty if the target cannot be opened from here, or is yet to be made. Throws if it cannot be
   * read.
   */
  static List<String> of(Databases databases, List<SourceTable> tables) {
    SinkConfig sink = databases.pipeline().sinkConfig();
    Names names = new Names(sink.settings());
    Map<TableName, TableName> targets = new LinkedHashMap<>();
    tables.forEach(
        table ->
            targets.put(table.name(), sink.mirrors() ? table.name() : names.table(table.name())));
    try {
      if (databases.source().text(IDENTITY).equals(databases.target().text(IDENTITY))
          && (sink.mirrors() || targets.values().stream().anyMatch(targets::containsKey))) {
        return List.of(
            "The source and the target are one database, and tables would be written onto those"
                + " that are read. Correct a dsn, or set destination.namespace");
      }
      Map<TableName, String> owners = databases.copy().othersTables();
      return targets.values().stream()
          .filter(owners::containsKey)
          .distinct()
          .map(
              target ->
                  target
                      + " on the target belongs to connector "
                      + owners.get(target)
                      + ". Set destination.namespace, or if that is gone run there: DELETE FROM"
                      + " pgsluice._sluice_streams WHERE sink = "
                      + Sql.literal(owners.get(target))
                      + ";")
          .toList();
    } catch (Refusal unreachable) {
      return List.of();
    }
  }
}

package io.pgsluice.sink.config;

import io.pgsluice.control.Sync;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import java.util.Optional;

/**
 * How one table is written, given how it is read.
 *
 * @param soft whether a row that is gone is kept, and marked
 * @param problem why the two do not go together, with the remedy
 */
public record Writing(SinkConfig.WriteMode mode, boolean soft, Optional<String> problem) {
  public static Writing of(SinkConfig config, TableDefinition definition, Sync sync) {
    TableName table = definition.table();
    boolean refresh = sync.kind() == Sync.Kind.REFRESH;
    // The log tells which of a keyless table's rows has changed, and a refresh has them all.
    boolean mergeable = definition.keyed() || refresh || !(sync.polled() || definition.foreign());
    SinkConfig.WriteMode mode =
        config
            .settings()
            .get(SinkConfig.WRITE_MODE, table)
            .orElse(
                refresh
                    ? SinkConfig.WriteMode.OVERWRITE
                    : mergeable ? SinkConfig.WriteMode.MERGE : SinkConfig.WriteMode.APPEND);
    String remedy = " Set table." + table + ".write.mode to ";
    Optional<String> problem =
        switch (mode) {
          case APPEND -> Optional.empty();
          case OVERWRITE ->
              refresh
                  ? Optional.empty()
                  : Optional.of(
                      "Only a full refresh can overwrite a table."
                          + remedy
                          + (mergeable ? "merge or append." : "append."));
          case MERGE ->
              mergeable
                  ? Optional.empty()
                  : Optional.of(
                      "Its rows have no key to merge them by."
                          + remedy
                          + "append, or set table."
                          + table
                          + ".key"
                          + (definition.foreign() ? "." : " on the source."));
        };
    return new Writing(
        mode, mode == SinkConfig.WriteMode.MERGE && config.softDeletes(table), problem);
  }

  public boolean appends() {
    return mode == SinkConfig.WriteMode.APPEND;
  }
}

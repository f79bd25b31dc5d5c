package io.pgsluice.sink.epoch;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.apply.KeyedWriter;
import io.pgsluice.sink.apply.KeylessWriter;
import io.pgsluice.sink.apply.Placement;
import io.pgsluice.sink.apply.Shadow;
import io.pgsluice.sink.apply.TableWriter;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Entries;
import java.util.Optional;
import java.util.function.Function;

/** What applying a table needs from the epoch's transaction. */
record Target(
    Session session,
    SinkConfig config,
    Placement placement,
    Entries entries,
    Function<String, Optional<TableDefinition>> definitions) {

  TableWriter writer(TableState.Live live, TableDefinition definition) {
    TargetTable table = new TargetTable(live.table(), live.columns(), definition);
    boolean soft = config.softDeletes(definition.table());
    return definition.keyed()
        ? new KeyedWriter(session, table, soft)
        : new KeylessWriter(
            session, table, soft ? KeylessWriter.Removal.SOFT : KeylessWriter.Removal.HARD);
  }

  Shadow shadow(Loading loading) {
    return new Shadow(
        session,
        TargetTable.shadow(loading.shadow(), definitions.apply(loading.definition()).orElseThrow()),
        loading.indexed());
  }

  /** Stops the live table where it is, and drops any read under way. */
  TableState interrupt(TableState state, String reason) {
    return dropRead(state).stopped(reason);
  }

  TableState dropRead(TableState state) {
    if (state.loading() != null) {
      Shadow.drop(session, state.loading().shadow());
    }
    return state.withLoading(null);
  }
}

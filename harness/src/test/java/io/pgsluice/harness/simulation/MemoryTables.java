package io.pgsluice.harness.simulation;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.apply.ShadowWriter;
import io.pgsluice.sink.apply.TableWriter;
import io.pgsluice.sink.epoch.TargetTables;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import java.util.List;
import java.util.function.Supplier;

/** Stands in for the target's tables. A live table has its source's name. */
record MemoryTables(TargetState target) implements TargetTables {
  @Override
  public TableWriter writer(TableState.Live live, TableDefinition definition) {
    return target.tables.get(live.table()).new Writer(definition, false, true);
  }

  @Override
  public TableName createShadow(TableDefinition definition, String read) {
    TableName name = new TableName("shadow", read);
    target.tables.put(name, new TargetRows());
    return name;
  }

  @Override
  public ShadowWriter shadow(Loading loading, TableDefinition definition) {
    return target.tables.get(loading.shadow()).new Writer(definition, true, loading.indexed());
  }

  @Override
  public void dropShadow(TableName shadow) {
    target.tables.remove(shadow);
  }

  @Override
  public TableState place(TableState state, TableDefinition definition, long sequence) {
    shadow(state.loading(), definition).index();
    target.tables.put(state.source(), target.tables.remove(state.loading().shadow()).settled());
    return state.placed(new TableState.Live(state.source(), List.of(), definition.id()));
  }

  @Override
  public TableState attempt(Supplier<TableState> work) {
    Runnable rollback = target.rowCheckpoint();
    try {
      return work.get();
    } catch (RuntimeException e) {
      rollback.run();
      throw e;
    }
  }
}

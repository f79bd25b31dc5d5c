package io.pgsluice.harness.simulation;

import io.pgsluice.control.ReadStep;
import io.pgsluice.control.Sync;
import io.pgsluice.failure.SqlFailures;
import io.pgsluice.model.Key;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.apply.ForeignWriter;
import io.pgsluice.sink.apply.ShadowWriter;
import io.pgsluice.sink.apply.TableWriter;
import io.pgsluice.sink.epoch.TargetTables;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Entry;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Stands in for the target's tables. A live table has its source's name. */
record MemoryTables(TargetState target) implements TargetTables {
  @Override
  public TableWriter writer(TableState state, TableDefinition definition) {
    lock(state);
    return target.tables.get(state.source()).new Writer(definition, false, true, false);
  }

  @Override
  public ForeignWriter foreignWriter(
      TableState state, Function<String, TableDefinition> definitions, Predicate<String> inOrder) {
    return new ForeignWriter() {
      @Override
      public void write(Entry entry, long sequence) {
        target.appended.add(
            new TargetState.Appended(
                entry.segment().partition().number(),
                Long.parseLong(entry.change().newRow().cell(0))));
      }

      @Override
      public void flush() {}

      @Override
      public TableState state() {
        return state;
      }
    };
  }

  @Override
  public void hurry() {}

  @Override
  public TableState follow(TableState state, TableDefinition next, long sequence) {
    throw new IllegalStateException("No table is ever altered");
  }

  @Override
  public TableState review(TableState state, long sequence) {
    throw new IllegalStateException("Nothing is ever held");
  }

  @Override
  public TableState holdMisfits(TableState state, long sequence) {
    return state;
  }

  @Override
  public TableState keepHeldRows(TableState state) {
    throw new IllegalStateException("Nothing is ever held");
  }

  @Override
  public TableName createShadow(TableDefinition definition, ReadStep first) {
    TableName name = new TableName("shadow", first.read());
    target.tables.put(name, new TargetRows());
    return name;
  }

  @Override
  public ShadowWriter shadow(Loading loading, TableDefinition definition) {
    return target.tables.get(loading.shadow())
    .new Writer(definition, true, loading.indexed(), loading.sync().increment());
  }

  @Override
  public void dropShadow(TableName shadow) {
    target.tables.remove(shadow);
  }

  @Override
  public TableState place(TableState state, TableDefinition definition, long sequence) {
    lock(state);
    shadow(state.loading(), definition).index();
    Sync sync = state.loading().outcome();
    TargetRows read = target.tables.remove(state.loading().shadow()).settled();
    if (!sync.whole()) {
      Set<Key> keys = read.rows.stream().map(definition::keyOf).collect(Collectors.toSet());
      target.tables.get(state.source()).rows.stream()
          .filter(row -> !keys.contains(definition.keyOf(row)))
          .forEach(read.rows::add);
    }
    target.tables.put(state.source(), read);
    return state.placed(
        new TableState.Live(
            state.source(),
            List.of(),
            definition.id(),
            false,
            sync.after(state.live() == null ? null : state.live().sync()),
            null));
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

  private void lock(TableState state) {
    if (target.locked.contains(state.source())) {
      throw SqlFailures.classify(new SQLException("The table is locked", "55P03"));
    }
  }
}

package io.pgsluice.sink.run;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.ReadStep;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.apply.DeadLetters;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.apply.ForeignTable;
import io.pgsluice.sink.apply.ForeignWriter;
import io.pgsluice.sink.apply.LiveWriters;
import io.pgsluice.sink.apply.Placement;
import io.pgsluice.sink.apply.Shadow;
import io.pgsluice.sink.apply.TableWriter;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.epoch.TargetTables;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The tables of the warehouse layout. */
record WarehouseTables(
    Session session,
    SinkConfig config,
    Placement placement,
    Optional<DeadLetters> deadLetters,
    boolean foreign)
    implements TargetTables {
  @Override
  public TableWriter writer(TableState state, TableDefinition definition) {
    TableState.Live live = placement.requireUnchanged(state, definition);
    return LiveWriters.of(
        session,
        TargetTable.of(live, definition),
        config.softDeletes(state.source()),
        live.sync().whole(),
        deadLetters);
  }

  @Override
  public ForeignWriter foreignWriter(
      TableState state, Function<String, TableDefinition> definitions, Predicate<String> inOrder) {
    return new ForeignTable(session, config, placement, deadLetters, state, definitions, inOrder);
  }

  @Override
  public void hurry() {
    session.execute("set local lock_timeout = '100ms'");
  }

  @Override
  public TableName createShadow(TableDefinition definition, ReadStep first) {
    return placement.createShadow(definition, first);
  }

  @Override
  public Shadow shadow(Loading loading, TableDefinition definition) {
    return new Shadow(session, loading, definition);
  }

  @Override
  public void dropShadow(TableName shadow) {
    Shadow.drop(session, shadow);
  }

  @Override
  public TableState place(TableState state, TableDefinition definition, long sequence) {
    return placement.place(state, shadow(requireNonNull(state.loading()), definition), sequence);
  }

  @Override
  public TableState attempt(Supplier<TableState> work) {
    Optional<Long> before = deadLetters.map(DeadLetters::count);
    TableState state = session.savepoint(work);
    deadLetters.ifPresent(DeadLetters::flush);
    return state.reason() != null || deadLetters.map(DeadLetters::count).equals(before)
        ? state
        : state.withReason(
            "The target has rejected some of its rows, which are in the dead-letter topic."
                + (foreign ? "" : " Mend the cause first. " + Diverged.remedy(state.source())));
  }
}

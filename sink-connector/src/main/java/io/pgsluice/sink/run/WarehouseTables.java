package io.pgsluice.sink.run;

import io.pgsluice.control.ReadStep;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.apply.Alterations;
import io.pgsluice.sink.apply.DeadLetters;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.apply.ForeignTable;
import io.pgsluice.sink.apply.ForeignWriter;
import io.pgsluice.sink.apply.LiveWriters;
import io.pgsluice.sink.apply.Placement;
import io.pgsluice.sink.apply.Shadow;
import io.pgsluice.sink.apply.Shadows;
import io.pgsluice.sink.apply.TableWriter;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ddl.Rounding;
import io.pgsluice.sink.epoch.ForeignEpochs;
import io.pgsluice.sink.epoch.TargetTables;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The tables of the warehouse layout, for one epoch.
 *
 * @param retryHolds whether it is time to look at the holds that nobody has asked about
 * @param asked the held tables that somebody has
 */
record WarehouseTables(
    PostgresBooks books,
    SinkConfig config,
    Optional<DeadLetters> deadLetters,
    boolean retryHolds,
    Set<TableName> asked)
    implements TargetTables {
  WarehouseTables(
      PostgresBooks books,
      SinkConfig config,
      Optional<DeadLetters> deadLetters,
      boolean retryHolds) {
    this(books, config, deadLetters, retryHolds, new HashSet<>());
  }

  @Override
  public TableWriter writer(TableState state, TableDefinition definition) {
    placement().requireUnchanged(state, definition);
    return LiveWriters.of(
        books.session(), state, definition, config.softDeletes(state.source()), deadLetters);
  }

  @Override
  public ForeignWriter foreignWriter(
      TableState state, Function<String, TableDefinition> definitions, Predicate<String> inOrder) {
    return new ForeignTable(
        books.session(), config, placement(), deadLetters, state, definitions, inOrder);
  }

  @Override
  public void hurry() {
    books.session().execute("set local lock_timeout = '100ms'");
  }

  @Override
  public TableName createShadow(TableDefinition definition, ReadStep first) {
    return new Shadows(books.session(), config).create(definition, first.read(), first.sync());
  }

  @Override
  public Shadow shadow(Loading loading, TableDefinition definition) {
    return new Shadow(books.session(), loading, definition);
  }

  @Override
  public void dropShadow(TableName shadow) {
    Shadow.drop(books.session(), shadow);
  }

  @Override
  public TableState place(TableState state, TableDefinition definition, long sequence) {
    return state.tableHold().isPresent() && !retryHolds && !asked.contains(state.source())
        ? state
        : placement().place(state, definition, sequence);
  }

  @Override
  public TableState follow(TableState state, TableDefinition next, long sequence) {
    return alterations().follow(state, next, sequence);
  }

  @Override
  public TableState review(TableState state, long sequence) {
    TableState reviewed = alterations().review(state, retryHolds, sequence);
    if (!reviewed.tableHold().equals(state.tableHold())) {
      asked.add(state.source());
    }
    return reviewed;
  }

  @Override
  public Set<TableName> rounding(Collection<TableState> states) {
    return new Rounding(books.session(), books::requireDefinition).among(states);
  }

  @Override
  public TableState holdMisfits(TableState state, long sequence) {
    return alterations().holdMisfits(state, sequence);
  }

  @Override
  public TableState keepHeldRows(TableState state) {
    return alterations().keepHeldRows(state);
  }

  @Override
  public TableState attempt(Supplier<TableState> work) {
    Optional<Long> before = deadLetters.map(DeadLetters::count);
    TableState state = books.session().savepoint(work);
    deadLetters.ifPresent(DeadLetters::flush);
    return state.reason() != null || deadLetters.map(DeadLetters::count).equals(before)
        ? state
        : state.withReason(
            "The target has rejected some of its rows, which are in the dead-letter topic."
                + (books.prefix().equals(ForeignEpochs.PREFIX)
                    ? ""
                    : " Mend the cause first. " + Diverged.remedy(state.source())));
  }

  private Placement placement() {
    return new Placement(
        books.session(), config, books.tableStates(), books::requireDefinition, deadLetters);
  }

  private Alterations alterations() {
    return new Alterations(books.session(), config, books::requireDefinition);
  }
}

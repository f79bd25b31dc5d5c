package io.pgsluice.sink.mirror;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.control.Sync;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Ids;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.apply.Shadow;
import io.pgsluice.sink.apply.Shadows;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Ledger;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.ledger.TableStates;
import io.pgsluice.sink.schema.Inventory;
import io.pgsluice.sink.schema.Item;
import io.pgsluice.sink.schema.Mirror;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Makes a finished read visible in a mirror, and finds the table that later changes go to. */
public record MirrorPlacement(
    TableStates states, SinkConfig config, Mirror.Work work, Destinations destinations) {
  /** Undoes the work, in the inventory too, if it throws. */
  public static <T> T undoable(Session session, Inventory inventory, Supplier<T> work) {
    int mark = inventory.mark();
    try {
      return session.savepoint(work);
    } catch (RuntimeException e) {
      inventory.rollBack(mark);
      throw e;
    }
  }

  /**
   * Returns the state with the read in place, or with the reason why it is not. An {@code empty}
   * read is of the whole table, and has no shadow.
   */
  public TableState place(
      TableState state, TableDefinition definition, boolean empty, long sequence) {
    Shadow shadow = new Shadow(session(), requireNonNull(state.loading()), definition);
    if (state.source().equals(Description.TABLE)) {
      return describe(state, shadow, sequence);
    }
    String pace = "rows of " + state.source();
    if (work.exhausted() || work.backoff().rests(pace)) {
      return state;
    }
    long started = System.nanoTime();
    try {
      return undoable(
          session(),
          work.inventory(),
          () -> Planner.repeating(session(), () -> fill(state, shadow, empty, sequence)));
    } catch (SluiceException e) {
      if (e.retriable()) {
        throw e;
      }
      destinations.forget();
      work.backoff().failed(pace, System.nanoTime() - started);
      return state.withReason(
          e.reason() + (e.hasState("") ? "" : ". Mend that; it is tried again."));
    }
  }

  /** Empty if the source has dropped it, so that its last changes need go nowhere. */
  public Optional<MirrorTable> live(TableState state, TableDefinition definition) {
    Optional<Item> known = Destinations.item(work.inventory(), definition);
    if (known
        .map(Item::dropped)
        .orElseGet(
            () -> definition.lineage() != null && !work.inventory().empty() && described())) {
      return Optional.empty();
    }
    known.filter(table -> table.skipped() == null && table.copy() == null).ifPresent(work::adopt);
    Optional<Item> item = carried(definition);
    if (item.filter(
            table -> table.copy() == null || !state.source().equals(table.copy().filledBy()))
        .isPresent()) {
      throw gone(state);
    }
    return Optional.of(
        destinations
            .find(session(), work.inventory(), item, definition)
            .orElseThrow(() -> gone(state)));
  }

  /** Returns the state with a shadow that has the live table's rows. */
  public TableState standIn(TableState state, TableDefinition definition) {
    try {
      return undoable(
          session(),
          work.inventory(),
          () -> {
            TableName copy =
                new Shadows(session(), config).create(definition, Ids.random(), Sync.CDC);
            new Transfer(
                    session(),
                    live(state, definition).orElseThrow(() -> gone(state)),
                    TargetTable.shadow(copy, definition))
                .copy();
            return state.withLoading(Loading.copy(definition, copy));
          });
    } catch (SluiceException e) {
      throw e.retriable()
          ? e
          : new Diverged(
              state.source(), "Its table no longer fits its changes: " + e.reason() + ".");
    }
  }

  private TableState fill(TableState state, Shadow shadow, boolean empty, long sequence) {
    TableDefinition definition = shadow.table().definition();
    Loading loading = requireNonNull(state.loading());
    Sync sync = loading.outcome();
    Optional<Item> item = carried(definition);
    require(work.applies(), "ddl.apply is false.");
    require(
        !sync.polled(),
        "A mirror takes no cursor or refresh. Set sync to cdc, or use a warehouse.");
    require(
        definition.lineage() == null
            || !described()
            || Destinations.item(work.inventory(), definition)
                .filter(table -> !table.dropped())
                .isPresent(),
        Item.WAITS + "its description.");
    states
        .otherOwner(state.source(), state.source())
        .ifPresent(
            owner ->
                require(
                    false,
                    "The table belongs to prefix "
                        + owner.prefix()
                        + " in connector "
                        + owner.sink()
                        + ". Use another database."));
    item.flatMap(table -> work.prepare(table, sync.whole()))
        .ifPresent(problem -> require(false, problem));
    Transfer transfer =
        new Transfer(
            session(),
            destinations
                .find(session(), work.inventory(), carried(definition), definition)
                .orElseThrow(
                    () ->
                        SluiceException.fatal(
                            "The target has no such table. Create it, or set ddl.capture on the"
                                + " source.")),
            shadow.table());
    require(
        item.isPresent()
            || state.live() != null
            || !sync.whole()
            || config.settings().get(MirrorSettings.CLEAN)
            || !transfer.tableHasRows(),
        "The target has it already, with rows. Empty it, or set target.clean to true.");
    if (empty) {
      transfer.clear();
    } else {

      if (!definition.keyed()) {
        Planner.withScans(session(), shadow::settleRows);
      }
      transfer.fill(sync);
    }
    Shadow.drop(session(), loading.shadow());
    // One that was found by name may be selected again in a moment.
    Destinations.item(work.inventory(), definition)
        .filter(table -> table.copy() != null)
        .ifPresent(table -> work.filled(table, state.source()));
    Sync had = state.live() == null ? null : state.live().sync();
    return placed(
        state,
        state.source(),
        definition,
        loading.copied() ? requireNonNull(had).through(sync) : sync.after(had),
        sequence);
  }

  private TableState describe(TableState state, Shadow shadow, long sequence) {
    TargetTable read = shadow.table();
    work.replaceDescriptions(
        requireNonNull(read.definition().lineage()).origin(),
        out ->
            session()
                .copyOut(
                    "select distinct on (_sluice_c1) "
                        + Sql.list(read.columns().size(), read::column)
                        + " from "
                        + read.sql()
                        + " order by _sluice_c1, _sluice_c0 desc",
                    read.columns().size(),
                    row -> {
                      out.accept(row);
                      return true;
                    }));
    Shadow.drop(session(), read.name());
    return placed(
        state,
        new TableName(Ledger.SCHEMA, "_sluice_objects of " + states.sink() + " " + states.prefix()),
        read.definition(),
        Sync.CDC,
        sequence);
  }

  private static TableState placed(
      TableState state, TableName table, TableDefinition definition, Sync sync, long sequence) {
    return state.placed(
        new TableState.Live(table, List.of(), definition.id(), false, sync, null)
            .placed(sync, definition.lineage(), sequence));
  }

  private Optional<Item> carried(TableDefinition definition) {
    return Destinations.item(work.inventory(), definition).filter(table -> table.skipped() == null);
  }

  /**
   * Whether the source describes its tables. One that sends only roles has no schema among its
   * objects.
   */
  private boolean described() {
    return (work.inventory().empty() || work.inventory().hasSchemas())
        && states.find(Description.TABLE).filter(state -> !state.gone()).isPresent();
  }

  private Session session() {
    return states.session();
  }

  private static Diverged gone(TableState state) {
    return new Diverged(state.source(), "Its table on the target is gone.");
  }

  private static void require(boolean condition, String reason) {
    if (!condition) {
      throw SluiceException.fatal(reason);
    }
  }
}

package io.pgsluice.sink.apply;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Sync;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Lineage;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.config.Policy;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.config.Writing;
import io.pgsluice.sink.ddl.Evolution;
import io.pgsluice.sink.ddl.HeldValues;
import io.pgsluice.sink.ddl.Obstacle;
import io.pgsluice.sink.ddl.Occasion;
import io.pgsluice.sink.ddl.Succession;
import io.pgsluice.sink.ddl.TableLock;
import io.pgsluice.sink.ddl.Tenancy;
import io.pgsluice.sink.layout.ExistingTable;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Hold;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.ledger.TableStates;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Makes a finished read visible: by renaming its shadow, or by writing the differences to a table
 * that exists, which keeps its views, grants and indexes.
 */
public final class Placement {
  /** The read cannot be put in place as the settings and the target stand. */
  private static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unfit(String problem) {
      super(problem, null, false, false);
    }
  }

  private final Session session;
  private final SinkConfig config;
  private final TableStates states;
  private final Function<String, TableDefinition> definitions;
  private final TargetNames names;
  private final Optional<DeadLetters> deadLetters;

  public Placement(
      Session session,
      SinkConfig config,
      TableStates states,
      Function<String, TableDefinition> definitions,
      Optional<DeadLetters> deadLetters) {
    this.deadLetters = deadLetters;
    this.session = session;
    this.config = config;
    this.states = states;
    this.definitions = definitions;
    this.names = new TargetNames(config, states);
  }

  /**
   * Returns the state with the read in place, or with the reason why it is not. The shadow stays
   * current meanwhile.
   */
  public TableState place(TableState state, TableDefinition definition, long sequence) {
    Loading loading = requireNonNull(state.loading());
    Sync sync = loading.outcome();
    try {
      return session.savepoint(
          () -> place(state, new Shadow(session, loading, definition), sync, sequence));
    } catch (Unfit | Obstacle e) {
      String problem = requireNonNull(e.getMessage());
      // A shadow would lose the deletes of rows that only the table has.
      if (sync.kind() == Sync.Kind.CHANGES_ONLY) {
        throw SluiceException.fatal(problem);
      }
      if (sync.increment()) {
        throw new Diverged(state.source(), problem);
      }
      return e instanceof Obstacle ? state.heldWhole(problem) : state.withReason(problem);
    }
  }

  /** The live table, which must be of the kind that the settings ask for. */
  public TableState.Live requireUnchanged(TableState state, TableDefinition definition) {
    TableState.Live live = requireNonNull(state.live());
    Writing writing = Writing.of(config, definition, live.sync());
    if (writing.problem().isPresent() || writing.appends() != live.appended()) {
      throw new Diverged(
          state.source(),
          writing
              .problem()
              .orElse(
                  "Its write.mode has changed, so it needs a new table or a new target.table."));
    }
    return live;
  }

  TargetNames names() {
    return names;
  }

  private TableState place(TableState state, Shadow shadow, Sync sync, long sequence) {
    TableDefinition definition = shadow.table().definition();
    boolean copied = requireNonNull(state.loading()).copied();
    boolean partial = sync.increment() || sync.scope() != null || copied;
    Writing writing = Writing.of(config, definition, sync);
    TableLock lock = new TableLock(session, state.holds().isEmpty());
    require(writing.problem());
    TableState housed =
        partial ? requireTable(state, definition) : house(state, definition, lock, sequence);
    TableState.Live earlier = housed.live();
    if (earlier == null || earlier.appended() != writing.appends()) {
      housed =
          housed.withTable(
              enter(housed, shadow, writing, sync, sequence),
              housed.holds().stream().flatMap(hold -> hold.leftOver().stream()).toList());
    } else {
      housed =
          new Evolution(
                  session,
                  config,
                  housed,
                  new Succession(definitions.apply(earlier.definition()), definition))
              .run(
                  partial || !sync.whole() ? Occasion.PART_READ : Occasion.WHOLE_READ,
                  lock,
                  sequence);
      reconcile(
          shadow,
          TargetTable.of(requireNonNull(housed.live()), definition),
          housed.holds(),
          writing,
          sync,
          sequence);
    }
    Sync had = earlier == null ? null : earlier.sync();
    return state
        .withHolds(housed.holds())
        .placed(
            requireNonNull(housed.live())
                .placed(
                    copied ? requireNonNull(had).through(sync) : sync.after(had),
                    definition.lineage(),
                    sequence));
  }

  private TableState requireTable(TableState state, TableDefinition definition) {
    if (state.live() == null
        || !ExistingTable.exists(session, requireUnchanged(state, definition).table())) {
      throw new Diverged(state.source(), "Its table on the target is gone.");
    }
    return state;
  }

  private TableState house(
      TableState state, TableDefinition definition, TableLock lock, long sequence) {
    Lineage earlier =
        state.live() == null ? null : definitions.apply(state.live().definition()).lineage();
    return new Tenancy(session, states, Policy.of(config, state.source()), lock)
        .settle(state, earlier, definition.lineage(), names.of(state, definition), sequence);
  }

  /** Makes the shadow the table, or adopts one that has the name. */
  private TableState.Live enter(
      TableState state, Shadow shadow, Writing writing, Sync sync, long sequence) {
    TargetTable target = names.target(state, shadow.table().definition(), writing.appends());
    require(names.collision(target));
    if (ExistingTable.exists(session, target.name())) {
      reconcile(shadow, target, List.of(), writing, sync, sequence);
    } else if (target.appended()) {
      Planner.withScans(session, shadow::settleRows);
      shadow.rename(target);
      History.adopt(session, target, shadow.indexed());
    } else {
      Planner.withScans(session, shadow::settle);
      session.execute("alter table " + shadow.table().sql() + " drop if exists " + TargetTable.ID);
      shadow.rename(target);
    }
    return new TableState.Live(
        target.name(), target.columns(), target.definition().id(), target.appended(), sync, null);
  }

  private void reconcile(
      Shadow shadow,
      TargetTable table,
      List<Hold> holds,
      Writing writing,
      Sync sync,
      long sequence) {
    List<Hold> ofValues = holds.stream().filter(Hold::hasValues).toList();
    List<Integer> flowing =
        table.present().stream()
            .filter(position -> ofValues.stream().noneMatch(hold -> hold.position() == position))
            .toList();
    TargetTable target = table.only(flowing);
    ExistingTable existing = ExistingTable.find(session, target).orElseThrow();
    require(existing.problem());
    existing.extend();
    Planner.withScans(
        session,
        () -> {
          shadow.narrow(flowing, sync.scope());
          shadow.settle();
        });
    TargetTable read = shadow.table().only(flowing);
    widen(read, target, existing);
    Reconciliation reconciliation =
        new Reconciliation(
            session,
            read,
            target.appended()
                ? new History(
                    read, target, sync.scope(), !ofValues.isEmpty() && !sync.increment(), sequence)
                : new Versions(read, target, writing, sync.scope(), sequence));
    boolean removes = sync.whole() || sync.scope() != null;
    Runnable work =
        () -> {
          reconciliation.run(removes, deadLetters);
          ofValues.forEach(
              hold -> new HeldValues(session, table, hold).absorb(shadow.table(), sequence));
        };
    // A few rows must not cost a scan of the table.
    if (removes) {
      Planner.withScans(session, work);
    } else {
      work.run();
    }
    Shadow.drop(session, shadow.table().name());
  }

  /** Rows compare only under the same types, and a user may have chosen wider ones. */
  private void widen(TargetTable read, TargetTable target, ExistingTable existing) {
    for (int i = 0; i < read.columns().size(); i++) {
      ExistingTable.Attribute attribute = existing.attributes().get(target.columns().get(i));
      if (attribute != null && !attribute.takes(read.definition().columns().get(i))) {
        session.execute(
            "alter table "
                + read.sql()
                + " alter "
                + read.column(i)
                + " type "
                + attribute.fullTypeSql());
      }
    }
  }

  private static void require(Optional<String> problem) {
    problem.ifPresent(
        text -> {
          throw new Unfit(text);
        });
  }
}

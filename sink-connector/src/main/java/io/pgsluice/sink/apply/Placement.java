package io.pgsluice.sink.apply;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.ReadStep;
import io.pgsluice.control.Sync;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Digest;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.config.Writing;
import io.pgsluice.sink.layout.ExistingTable;
import io.pgsluice.sink.layout.Names;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Schemas;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.ledger.TableStates;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Makes a finished read visible: by renaming its shadow, or by writing the differences to a table
 * that exists, which keeps its views, grants and indexes.
 */
public final class Placement {
  private final Session session;
  private final SinkConfig config;
  private final TableStates states;
  private final Names names;
  private final Optional<DeadLetters> deadLetters;

  public Placement(
      Session session, SinkConfig config, TableStates states, Optional<DeadLetters> deadLetters) {
    this.deadLetters = deadLetters;
    this.session = session;
    this.config = config;
    this.states = states;
    this.names = new Names(config.settings());
  }

  /** Creates a read's shadow in the table's own schema, whose default privileges it then has. */
  public TableName createShadow(TableDefinition definition, ReadStep first) {
    TableName name =
        new TableName(
            names.table(definition.table()).schema(),
            "_sluice_read_" + Digest.of(states.sink() + "/" + first.read(), 16));
    Schemas.ensure(session, name.schema());
    Shadow.drop(session, name);
    session.execute(TargetTable.shadow(name, definition).createSql(session));
    if (Writing.of(config, definition, first.sync()).appends()) {
      session.execute("alter table " + Sql.name(name) + " add " + History.READ_ID);
    }
    return name;
  }

  /**
   * Returns the state with the read in place, or with the reason why it is not. The shadow stays
   * current meanwhile.
   */
  public TableState place(TableState state, Shadow shadow, long sequence) {
    TableDefinition definition = shadow.table().definition();
    Sync sync = requireNonNull(state.loading()).outcome();
    Writing writing = Writing.of(config, definition, sync);
    TargetTable target =
        sync.increment()
            ? TargetTable.of(requireUnchanged(state, definition), definition)
            : target(state, definition, writing.appends());
    Optional<ExistingTable> existing = ExistingTable.find(session, target);
    if (sync.increment() && existing.isEmpty()) {
      throw new Diverged(state.source(), "Its table on the target is gone.");
    }
    Optional<String> problem =
        writing
            .problem()
            .or(() -> collision(target))
            .or(() -> existing.flatMap(ExistingTable::problem));
    if (problem.isPresent()) {
      // A shadow would lose the deletes of rows that only the table has.
      if (sync.kind() == Sync.Kind.CHANGES_ONLY) {
        throw SluiceException.fatal(problem.get());
      }
      if (sync.increment()) {
        throw new Diverged(state.source(), problem.get());
      }
      return state.withReason(problem.get());
    }
    boolean becomesHistory = existing.isEmpty() && target.appended();
    Planner.withScans(session, becomesHistory ? shadow::settleRows : shadow::settle);
    if (existing.isPresent()) {
      existing.get().extend();
      reconcile(shadow.table(), target, writing, sync.whole(), sequence);
      Shadow.drop(session, shadow.table().name());
    } else if (becomesHistory) {
      rename(shadow.table(), target);
      History.adopt(session, target, shadow.indexed());
    } else {
      session.execute("alter table " + shadow.table().sql() + " drop if exists " + TargetTable.ID);
      rename(shadow.table(), target);
    }
    Sync earlier = state.live() == null ? null : state.live().sync();
    return state.placed(
        new TableState.Live(
            target.name(),
            target.columns(),
            definition.id(),
            target.appended(),
            sync.after(earlier),
            null));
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

  TargetTable target(TableState state, TableDefinition definition, boolean appended) {
    return new TargetTable(name(state), names.columns(definition), definition, appended, Map.of());
  }

  /** A few rows must not cost a scan of the table. */
  private void reconcile(
      TargetTable shadow, TargetTable target, Writing writing, boolean whole, long sequence) {
    Reconciliation reconciliation =
        new Reconciliation(
            session,
            shadow,
            target.appended()
                ? new History(shadow, target, sequence)
                : new Versions(shadow, target, writing, sequence));
    if (whole) {
      Planner.withScans(session, () -> reconciliation.run(true, deadLetters));
    } else {
      reconciliation.run(false, deadLetters);
    }
  }

  private TableName name(TableState state) {
    TableName wanted = names.table(state.source());
    boolean takenBySibling =
        states.otherOwner(wanted, state.source()).filter(this::sibling).isPresent();
    return takenBySibling ? names.apart(state.source()).orElse(wanted) : wanted;
  }

  private boolean sibling(TableStates.Owner owner) {
    return owner.sink().equals(states.sink()) && owner.prefix().equals(states.prefix());
  }

  Optional<String> collision(TargetTable target) {
    TableName source = target.definition().table();
    Set<String> seen = new HashSet<>();
    for (String column : target.columns()) {
      if (!seen.add(column)) {
        return Optional.of(
            "Two of its columns would be named "
                + column
                + ". Set table."
                + source
                + ".naming to source.");
      }
    }
    return states
        .otherOwner(target.name(), source)
        .map(
            owner ->
                target.name()
                    + " belongs to "
                    + owner.source()
                    + (sibling(owner)
                        ? ""
                        : " of prefix " + owner.prefix() + " in connector " + owner.sink())
                    + ". Set table."
                    + source
                    + ".target.table to another name"
                    + (sibling(owner)
                        ? ", or naming to source."
                        : ", or if that connector is gone run: DELETE FROM pgsluice._sluice_streams"
                            + " WHERE sink = "
                            + Sql.literal(owner.sink())
                            + " AND prefix = "
                            + Sql.literal(owner.prefix())
                            + ";"));
  }

  private void rename(TargetTable shadow, TargetTable target) {
    StringJoiner sql = new StringJoiner("; ");
    for (int i = 0; i < target.columns().size(); i++) {
      sql.add(
          "alter table "
              + shadow.sql()
              + " rename "
              + shadow.column(i)
              + " to "
              + target.column(i));
    }
    TableName moved = new TableName(target.name().schema(), shadow.name().name());
    if (!moved.equals(shadow.name())) {
      Schemas.ensure(session, moved.schema());
      sql.add("alter table " + shadow.sql() + " set schema " + Sql.name(moved.schema()));
    }
    session.execute(
        sql.add("alter table " + Sql.name(moved) + " rename to " + Sql.name(target.name().name()))
            .toString());
  }
}

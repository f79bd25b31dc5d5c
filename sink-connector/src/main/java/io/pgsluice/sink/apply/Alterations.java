package io.pgsluice.sink.apply;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.Ids;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ddl.Evolution;
import io.pgsluice.sink.ddl.HeldValues;
import io.pgsluice.sink.ddl.Obstacle;
import io.pgsluice.sink.ddl.Occasion;
import io.pgsluice.sink.ddl.Succession;
import io.pgsluice.sink.ddl.TableLock;
import io.pgsluice.sink.layout.ExistingTable;
import io.pgsluice.sink.layout.Names;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Hold;
import io.pgsluice.sink.ledger.HoldRequests;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Follows the table changes that come with no read, and looks whether holds are over. */
public record Alterations(
    Session session, SinkConfig config, Function<String, TableDefinition> definitions) {
  public static final String REDEFINED =
      "Its definition changed at the source, which reads it again.";

  /** Takes the live table, and a read that waits to replace it, to the next definition. */
  public TableState follow(TableState state, TableDefinition next, long sequence) {
    TableState followed = new Shadows(session, config).follow(state, definitions, next);
    TableState.Live live = state.live();
    if (live == null || !state.current() || live.definition().equals(next.id())) {
      return followed;
    }
    Succession succession = new Succession(definitions.apply(live.definition()), next);
    return succession.needsNoRead()
        ? evolve(followed, succession, Occasion.CHANGE, true, sequence)
        : followed.stopped(REDEFINED);
  }

  /** Holds the columns that were given another type by hand, which may refuse or round a value. */
  public TableState holdMisfits(TableState state, long sequence) {
    return state.current()
        ? evolve(state, unchanged(state), Occasion.MISFIT, false, sequence)
        : state;
  }

  /** Does what users have asked of its holds. With {@code retry} it tries all others too. */
  public TableState review(TableState state, boolean retry, long sequence) {
    List<Hold> holds = new HoldRequests(session).take(state.holds());
    boolean asked = !holds.equals(state.holds());
    Predicate<Hold> discarded =
        hold -> hold.way() == Hold.Way.DISCARD && hold.kind() == Hold.Kind.LEFTOVER;
    holds.stream().filter(discarded).forEach(hold -> HeldValues.drop(session, hold));
    TableState reviewed = state.withHolds(holds.stream().filter(discarded.negate()).toList());
    boolean ofColumns = reviewed.holds().stream().anyMatch(hold -> hold.position() >= 0);
    if (!(asked || retry)
        || !ofColumns
        || !(state.current() || state.gone())
        || state.tableHold().isPresent()) {
      return reviewed;
    }
    return ExistingTable.exists(session, requireNonNull(state.live()).table())
        ? evolve(reviewed, unchanged(state), Occasion.CHANGE, asked, sequence)
        : reviewed.withHolds(
            reviewed.holds().stream().flatMap(hold -> hold.leftOver().stream()).toList());
  }

  /** Keeps the rows of a held table whose changes end, since the source may no longer have them. */
  public TableState keepHeldRows(TableState state) {
    Loading loading = requireNonNull(state.loading());
    TableDefinition definition = definitions.apply(loading.definition());
    Hold kept =
        new Hold(
            Ids.random(),
            Hold.Kind.LEFTOVER,
            -1,
            "",
            "These are the table's rows from when it was held and the source dropped it, or began"
                + " to read it again.",
            new Hold.Cells("", "", false, null, null),
            false,
            null);
    Shadow shadow = new Shadow(session, loading, definition);
    Planner.withScans(session, shadow::settleRows);
    shadow.rename(
        new TargetTable(
            kept.values(),
            new Names(config.settings()).sourceColumns(definition),
            definition,
            false,
            Map.of()));
    return state
        .withLoading(null)
        .withHolds(Stream.concat(state.holds().stream(), Stream.of(kept)).toList());
  }

  private Succession unchanged(TableState state) {
    TableDefinition definition = definitions.apply(requireNonNull(state.live()).definition());
    return new Succession(definition, definition);
  }

  private TableState evolve(
      TableState state, Succession succession, Occasion occasion, boolean patient, long sequence) {
    try {
      return session.savepoint(
          () ->
              new Evolution(session, config, state, succession)
                  .run(occasion, new TableLock(session, patient), sequence));
    } catch (Obstacle e) {
      // A copy of the table would have neither the held values nor the read's rows.
      if (state.loading() != null || state.holds().stream().anyMatch(Hold::hasValues)) {
        throw new Diverged(state.source(), e.reason());
      }
      return state
          .withLoading(
              new Shadows(session, config).standIn(requireNonNull(state.live()), succession))
          .stopped(e.reason())
          .heldWhole(e.reason());
    }
  }
}

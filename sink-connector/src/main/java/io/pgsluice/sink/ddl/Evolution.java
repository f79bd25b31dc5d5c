package io.pgsluice.sink.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.config.Policy;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.Names;
import io.pgsluice.sink.layout.RowHash;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Hold;
import io.pgsluice.sink.ledger.TableState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Brings a live table's columns and key to a definition, as far as the settings and Postgres let
 * it.
 *
 * <p><b>Holds lose nothing:</b> a column that cannot follow has its values kept by key. Where there
 * is no key to keep them by, this throws {@link Obstacle}, and the whole table is to be held.
 */
public final class Evolution {
  private final Session session;
  private final SinkConfig config;
  private final TableState state;
  private final TableState.Live live;
  private final Succession succession;
  private final TargetTable before;
  private final ColumnDdl ddl;
  private boolean reading;

  public Evolution(Session session, SinkConfig config, TableState state, Succession succession) {
    this.session = session;
    this.config = config;
    this.state = state;
    this.succession = succession;
    this.live = requireNonNull(state.live());
    this.before = TargetTable.of(live, succession.earlier());
    this.ddl = new ColumnDdl(session, before, live.retired());
  }

  /** {@code sequence} goes to the rows that it patches. */
  public TableState run(Occasion occasion, TableLock lock, long sequence) {
    reading = occasion.read();
    TableDefinition next = succession.next();
    Policy policy = Policy.of(config, state.source());
    List<ColumnChange> changes =
        new ColumnPlan(state, succession, ddl, policy, occasion)
            .make(
                new Names(config.settings()).columns(next),
                TargetTable.shadow(live.table(), next).types(session));
    ddl.keepOnly(changes.stream().map(change -> change.name).collect(Collectors.toSet()));
    requireKeyFor(changes);
    boolean rekeys =
        !succession.sameKey()
            || changes.stream()
                .anyMatch(
                    change ->
                        change.inKey
                            && change.need != ColumnChange.Need.NOTHING
                            && change.need != ColumnChange.Need.WIDENING);
    Rekeying rekeying = new Rekeying(session, before);
    if (rekeys) {
      requireAllowed(state, policy, "Its key has changed");
      lock.take(live.table());
      Obstacle.attempt(session, rekeying::dropKey);
    }
    boolean retypes = alter(changes, lock);
    requireKeyFor(changes);
    TableState.Live evolved =
        live.following(next, changes.stream().map(change -> change.name).toList(), ddl.retired());
    TargetTable after = TargetTable.of(evolved, next);
    TargetTable flowing = after.only(after.present());
    if (rekeys) {
      Obstacle.attempt(session, () -> rekeying.addKey(flowing, sequence));
    }
    if (after.hashed()
        && (rekeys
            || retypes
            || !before
                .present()
                .equals(after.present().stream().map(succession.origins()::get).toList()))) {
      RowHash.renew(session, flowing);
    }
    return state.withTable(
        evolved,
        new Holding(session, config, after, ddl).settle(state.holds(), changes, rekeys, sequence));
  }

  static void requireAllowed(TableState state, Policy policy, String change) {
    Optional<String> setting = policy.againstAnyChange();
    if (setting.isPresent() && state.tableHold().map(Hold::way).isEmpty()) {
      throw new Obstacle(change + ", and " + setting.get() + ".");
    }
  }

  private void requireKeyFor(List<ColumnChange> changes) {
    String reasons =
        changes.stream()
            .filter(change -> change.holdsValues() && (change.inKey || !succession.next().keyed()))
            .map(change -> change.reason)
            .collect(joining(" "));
    if (!reasons.isEmpty()) {
      throw new Obstacle(reasons);
    }
  }

  /**
   * Names come first, since a new column may need one that another gives up. Returns whether values
   * may have changed.
   */
  private boolean alter(List<ColumnChange> changes, TableLock lock) {
    changes.stream().filter(change -> change.held == null).forEach(this::heedViews);
    List<ColumnChange> allowed =
        changes.stream()
            .filter(change -> change.held == null && change.need != ColumnChange.Need.NOTHING)
            .toList();
    List<ColumnChange> renamed =
        changes.stream()
            .filter(
                change ->
                    change.misnamed()
                        && (change.held == null
                            || (change.holdsValues()
                                && Policy.of(config, state.source()).againstAnyChange().isEmpty())))
            .toList();
    if (allowed.isEmpty() && renamed.isEmpty()) {
      return false;
    }
    try {
      lock.take(live.table());
    } catch (Obstacle e) {
      Stream.concat(allowed.stream(), renamed.stream())
          .forEach(change -> refuse(change, allowed.contains(change), e));
      return false;
    }
    Set<String> wanted = renamed.stream().map(change -> change.wanted).collect(Collectors.toSet());
    renamed.stream()
        .filter(change -> wanted.contains(change.name))
        .forEach(change -> attempt(change, false, () -> ddl.stepAside(change)));
    renamed.forEach(change -> attempt(change, false, () -> ddl.rename(change, change.wanted)));
    allowed.forEach(change -> attempt(change, true, () -> make(change)));
    return !allowed.isEmpty();
  }

  /**
   * Postgres would refuse a new type only after all the work, and would let a view follow a dropped
   * column to its new name.
   */
  private void heedViews(ColumnChange change) {
    boolean adding = change.need == ColumnChange.Need.ADDING;
    if (change.retyped()) {
      ddl.viewOn(change.name)
          .ifPresent(
              view ->
                  refuse(
                      change,
                      true,
                      new Obstacle(
                          "It is used by a view, "
                              + view
                              + ". Drop that, and make it again once the hold has ended.")));
    } else if (change.way == null
        && (adding || change.misnamed())
        && ddl.retired().contains(change.wanted)) {
      ddl.viewOn(change.wanted)
          .ifPresent(
              view ->
                  refuse(
                      change,
                      adding,
                      new Obstacle(
                          "A dropped column has its name, and view "
                              + view
                              + " would go on reading that. Release the hold, and make the view"
                              + " again.")));
    }
  }

  private void make(ColumnChange change) {
    if (change.way == Hold.Way.RELEASE_AS_NEW) {
      ddl.addVersion(change);
    } else if (change.need == ColumnChange.Need.ADDING) {
      ddl.add(change);
    } else if (change.need == ColumnChange.Need.WIDENING) {
      ddl.widen(change);
    } else {
      ddl.retype(change);
    }
  }

  private void attempt(ColumnChange change, boolean ofValues, Runnable statements) {
    try {
      ddl.attempt(change, statements);
    } catch (Obstacle e) {
      refuse(change, ofValues, e);
    }
  }

  private void refuse(ColumnChange change, boolean ofValues, Obstacle obstacle) {
    if (!change.holdsValues()) {
      boolean someCells =
          change.earlier != null
              && change.earlier.kind() == Hold.Kind.CELLS
              && change.manual
              && !reading;
      change.hold(
          !ofValues ? Hold.Kind.NAME : someCells ? Hold.Kind.CELLS : Hold.Kind.COLUMN,
          change.describe() + ". " + obstacle.reason());
    }
  }
}

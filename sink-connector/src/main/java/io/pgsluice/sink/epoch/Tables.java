package io.pgsluice.sink.epoch;

import io.pgsluice.catalog.Description;
import io.pgsluice.control.BatchId;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Segment;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies an epoch table by table. A table that turns out to have diverged stops, and the others go
 * on.
 */
record Tables(SinkConfig config, Target target) {
  private static final Logger LOG = LoggerFactory.getLogger(Tables.class);

  void apply(Epoch epoch) {
    epoch.gap().ifPresent(this::stopAll);
    Map<TableName, List<TableShare>> shares = shares(epoch);
    Map<TableName, TableState> tables = new LinkedHashMap<>();
    shares.keySet().forEach(table -> tables.put(table, TableState.unknown(table)));
    target.books().states(shares.keySet()).forEach(state -> tables.put(state.source(), state));
    Set<TableName> rounding = target.tables().rounding(tables.values());
    tables.keySet().removeIf(table -> !target.tables().takes(table));
    Optional.ofNullable(tables.remove(Description.TABLE))
        .ifPresent(
            state ->
                save(
                    state,
                    applyOrStop(
                        state, shares.getOrDefault(state.source(), List.of()), epoch.end())));
    target.tables().beforeRows();
    boolean placed = false;
    // A renamed table takes its rows over from its old name, whose last changes come first.
    for (TableState loaded :
        tables.values().stream()
            .sorted(
                Comparator.comparing(
                    state ->
                        state.awaitsPlacement()
                            || shares.getOrDefault(state.source(), List.of()).stream()
                                .anyMatch(share -> share.step != null)))
            .toList()) {
      TableState state = placed ? target.state(loaded.source()) : loaded;
      List<TableShare> own = shares.getOrDefault(state.source(), List.of());
      TableState after = applyOrStop(checked(state, rounding, own), own, epoch.end());
      save(state, after);
      // That can take another table's place.
      placed |=
          after.live() != null
              && (state.live() == null || state.live().placedAt() != after.live().placedAt());
    }
    target.tables().afterRows(epoch.taken());
  }

  Map<TableName, List<TableShare>> shares(Epoch epoch) {
    List<Segment> segments =
        target
            .books()
            .segments(epoch.batches().stream().map(batch -> batch.barrier().batch()).toList());
    return TableShare.of(epoch, segments, target::definition, config::subscribes);
  }

  /** Takes one table ahead of the applied position. Returns false if it is locked. */
  boolean applyAhead(TableName table, List<TableShare> shares, Position applied, Position end) {
    if (!target.tables().takes(table)) {
      return true;
    }
    TableState state = target.state(table);
    Map<String, BatchId> ahead = new LinkedHashMap<>();
    Stream.concat(
            state.ahead().stream(), shares.stream().map(share -> share.batch.barrier().batch()))
        .filter(batch -> !applied.hasTaken(batch))
        .forEach(
            batch ->
                ahead.merge(
                    batch.run(), batch, (one, other) -> one.atOrBefore(other) ? other : one));
    target.tables().hurry();
    try {
      TableState free = state.withDelay(Target.LOCKED.equals(state.delay()) ? null : state.delay());
      // A lock must also undo what stopping the table did before it.
      save(
          state,
          target
              .tables()
              .attempt(
                  () ->
                      applyOrStop(
                          checked(free, target.tables().rounding(List.of(free)), shares),
                          shares,
                          end))
              .aheadAt(List.copyOf(ahead.values())));
      return true;
    } catch (SluiceException e) {
      if (!e.lockTimedOut()) {
        throw e;
      }
      save(state, state.withDelay(Target.LOCKED));
      return false;
    }
  }

  private void stopAll(String gap) {
    for (TableState state :
        target.books().states().stream().filter(known -> !known.gone()).toList()) {
      save(
          state,
          target
              .interrupt(state, gap + " If no read follows: " + Diverged.remedy(state.source()))
              .aheadAt(List.of()));
    }
  }

  /**
   * After a divergence the table is stopped and its part done again, since a later read in it may
   * mend the table.
   */
  private TableState applyOrStop(TableState before, List<TableShare> shares, Position end) {
    TableState state = before;
    List<TableShare> left =
        shares.stream()
            .filter(share -> !before.hasCommitted(share.batch.barrier().batch()))
            .toList();
    while (true) {
      TableEpoch table = new TableEpoch(target, state);
      List<TableShare> tried = left;
      try {
        return target.tables().attempt(() -> table.apply(tried, end));
      } catch (Diverged e) {
        // With nothing to stop, it was a read that began in this epoch that lost records.
        left = state.takesChanges() ? left : left.subList(table.sharesBegun(), left.size());
        state = target.interrupt(state, String.valueOf(e.getMessage()));
      } catch (SluiceException e) {
        TableState failed = state;
        long sequence = (left.isEmpty() ? end : left.get(0).batch.start()).sequence();
        TableState held = orStop(state, () -> target.tables().evade(failed, e, sequence));
        if (!held.equals(state)) {
          state = held;
          continue;
        }
        if (!state.takesChanges() || !e.hasState("42P01", "3F000")) {
          throw e.during(
              "Cannot apply changes of "
                  + state.source()
                  + (e.retriable()
                      ? ""
                      : ". Mend the cause and restart the task; nothing is lost"));
        }
        state =
            target.interrupt(
                state,
                "Its table on the target is gone: "
                    + e.reason()
                    + ". "
                    + Diverged.remedy(state.source()));
      }
    }
  }

  private TableState checked(TableState state, Set<TableName> rounding, List<TableShare> shares) {
    return shares.isEmpty() || !rounding.contains(state.source())
        ? state
        : orStop(
            state,
            () -> target.tables().holdMisfits(state, shares.get(0).batch.start().sequence()));
  }

  private TableState orStop(TableState state, Supplier<TableState> holding) {
    try {
      return holding.get();
    } catch (Diverged e) {
      return target.interrupt(state, String.valueOf(e.getMessage()));
    }
  }

  private void save(TableState before, TableState after) {
    if (after.equals(before)) {
      return;
    }
    target.books().save(after);
    if (before.current() && !after.current()) {
      target.tables().stopped(before);
    }
    after.holds().stream()
        .filter(
            hold -> before.holds().stream().noneMatch(earlier -> earlier.id().equals(hold.id())))
        .forEach(
            hold -> LOG.warn("Table {} has hold {}. {}", after.source(), hold.id(), hold.reason()));
    if (after.reason() != null && !after.reason().equals(before.reason())) {
      if (after.live() != null || before.loading() != null || after.loading() != null) {
        LOG.warn("Table {} waits. {}", after.source(), after.reason());
      } else {
        LOG.info("Table {} waits. {}", after.source(), after.reason());
      }
    }
  }
}

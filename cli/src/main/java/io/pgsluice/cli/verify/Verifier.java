package io.pgsluice.cli.verify;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.cli.pipeline.Copy;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Progress;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.ledger.Hold;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares tables with their copies. The suspects of many tables share each wait for the target.
 */
public final class Verifier {
  private static final int MOST_OPEN = 20_000;
  private static final int LOOKS = 3;
  private static final String CHANGED = "It was altered or read again meanwhile. Verify again.";

  private final Progress progress;
  private final Databases databases;

  private final boolean maySync;
  private final List<Tally> tallies = new ArrayList<>();
  private int open;

  /** Without {@code maySync}, a synced table that has changed since cannot be judged. */
  public Verifier(Progress progress, boolean maySync) {
    this.progress = progress;
    this.databases = progress.databases();

    this.maySync = maySync;
  }

  /**
   * Once writes have stopped and the target has caught up: the tables in which a row that kept
   * changing differs.
   */
  public List<TableName> unequalAtRest() {
    return tallies.stream()
        .filter(tally -> !tally.equalAtRest())
        .map(tally -> tally.pair().table().name())
        .toList();
  }

  /**
   * Reads the tables that differ again, which writes only the differences. Returns the comparisons
   * as they stand afterwards.
   */
  public static List<Comparison> repair(
      Progress progress, List<SourceTable> tables, List<Comparison> found) {
    Set<String> differing =
        found.stream()
            .filter(one -> one.result() == Comparison.Result.DIFFERS)
            .map(Comparison::table)
            .collect(Collectors.toSet());
    List<SourceTable> broken =
        tables.stream().filter(table -> differing.contains(table.name().toString())).toList();
    List<TableName> names = broken.stream().map(SourceTable::name).toList();
    progress.deployment().requireRunning();
    progress.read(names, () -> progress.operations().read(names));
    Map<String, Comparison> again =
        new Verifier(progress, true)
            .compare(broken).stream().collect(Collectors.toMap(Comparison::table, one -> one));
    return found.stream().map(one -> again.getOrDefault(one.table(), one)).toList();
  }

  /** Once for each verifier. */
  public List<Comparison> compare(List<SourceTable> tables) {
    Map<String, Copy.Table> shown = databases.copy().tables();
    Map<TableName, TableState> states = databases.copy().states();
    Pairing pairing = new Pairing(databases);
    List<Comparison> results = new ArrayList<>();
    ExecutorService other = Executors.newSingleThreadExecutor();
    try {
      for (SourceTable table : tables) {
        TableState state = states.get(table.name());
        Copy.Table row = shown.get(table.name().toString());
        TableState.Live live = state == null ? null : state.live();
        if (state == null || row == null || live == null || !row.flows()) {
          results.add(
              Comparison.not(
                  Comparison.Result.UNKNOWN,
                  table,
                  Objects.requireNonNullElseGet(
                      table.problem(),
                      () ->
                          (row == null ? "The target has not heard of it." : row.said())
                              + (table.selection().paused() ? "" : " --wait waits for it."))));
        } else if (state.holds().stream()
            .anyMatch(hold -> hold.kind() != Hold.Kind.NAME && hold.kind() != Hold.Kind.LEFTOVER)) {
          results.add(
              Comparison.not(
                  Comparison.Result.UNKNOWN,
                  table,
                  "Some of its values are held. See pgsluice holds."));
        } else {
          pairing
              .verdict(table, live)
              .or(
                  () -> {
                    Optional<Pair> pair = pairing.pair(table, live);
                    pair.ifPresent(both -> scan(both, other));
                    return pair.isPresent()
                        ? Optional.empty()
                        : Optional.of(
                            Comparison.not(
                                Comparison.Result.UNKNOWN,
                                table,
                                "The target has yet to follow a change of its columns. Verify"
                                    + " again."));
                  })
              .ifPresent(results::add);
        }
      }
      settle();
    } finally {
      other.shutdown();
    }
    discountAltered();
    tallies.forEach(tally -> results.add(tally.result()));
    results.sort(Comparator.comparing(Comparison::table));
    return results;
  }

  private void scan(Pair pair, Executor other) {
    Tally tally = new Tally(pair);
    tallies.add(tally);
    attempt(
        tally,
        () ->
            tally.saw(
                pair.scan(
                    other,
                    pair.table().followsLog() ? progress::catchUp : () -> {},
                    (id, atSource, cells) -> {
                      tally.suspect(id, new Suspect(cells, atSource));
                      if (++open >= MOST_OPEN) {
                        settle();
                      }
                      return !tally.settled();
                    })));
  }

  private void settle() {
    if (!maySync) {
      unsettled()
          .filter(tally -> !tally.pair().table().followsLog())
          .forEach(
              tally ->
                  tally.cannotTell(
                      "It differs, but may only have changed since its last sync. --sync tells"
                          + " which."));
    }
    for (int look = 0; look < LOOKS && unsettled().findAny().isPresent(); look++) {
      List<TableName> synced =
          unsettled()
              .map(tally -> tally.pair().table())
              .filter(table -> !table.followsLog())
              .map(SourceTable::name)
              .toList();
      try {
        if (!synced.isEmpty()) {
          progress.synced(synced, progress.operations().sync(synced));
        }
        if (unsettled().anyMatch(tally -> tally.pair().table().followsLog())) {
          progress.catchUp();
        }
      } catch (Refusal e) {
        unsettled()
            .forEach(tally -> tally.cannotTell("It differs, but may only lag. " + e.reason()));
      }
      unsettled().forEach(tally -> attempt(tally, tally::lookAgain));
      if (look == LOOKS - 2) {
        tallies.forEach(tally -> tally.giveUp(suspect -> !suspect.rests()));
      }
    }
    tallies.forEach(tally -> tally.giveUp(suspect -> true));
    open = 0;
  }

  private Stream<Tally> unsettled() {
    return tallies.stream().filter(tally -> tally.open() > 0);
  }

  /**
   * Rows that change with no row event reach the target by a read, which no position of the log
   * waits for.
   */
  private void discountAltered() {
    List<Tally> differing = tallies.stream().filter(Tally::differs).toList();
    if (differing.isEmpty()) {
      return;
    }
    Map<String, Copy.Table> shown = databases.copy().tables();
    Map<TableName, TableState> states = databases.copy().states();
    for (Tally tally : differing) {
      SourceTable table = tally.pair().table();
      boolean sameCopy =
          Optional.ofNullable(shown.get(table.name().toString()))
                  .filter(Copy.Table::flows)
                  .isPresent()
              && Optional.ofNullable(states.get(table.name()))
                  .map(TableState::live)
                  .filter(
                      live ->
                          !table.followsLog() || live.placedAt() == tally.pair().live().placedAt())
                  .isPresent();
      if (!sameCopy
          || Catalog.describe(databases.source(), table.catalog().oid()).stream()
              .noneMatch(table.catalog()::sameAs)) {
        tally.cannotTell(CHANGED);
      }
    }
  }

  private static void attempt(Tally tally, Runnable work) {
    try {
      work.run();
    } catch (Refusal e) {
      tally.cannotTell(e.reason());
    } catch (SluiceException e) {
      if (!e.catalogMoved() && !e.lockTimedOut()) {
        throw e.during("Cannot compare " + tally.pair().table().name());
      }
      tally.cannotTell("It cannot be read at one end: " + e.reason());
    }
  }
}

package io.pgsluice.harness.simulation;

import io.pgsluice.model.Lsn;
import io.pgsluice.model.Row;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.source.config.SyncSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Holds what a reader of the target would see against the source's history. */
record Audit(Setup setup, Database source, TargetState target) {
  /** What must hold at any moment. */
  void check() {
    for (TableState state : target.states.values()) {
      if (state.live() != null) {
        check(Table.of(state.source()), state, target.tables.get(state.source()));
      }
    }
    long shadows =
        target.tables.keySet().stream().filter(name -> name.schema().equals("shadow")).count();
    Guarantee.BOUNDED.require(
        shadows == target.states.values().stream().filter(state -> state.loading() != null).count(),
        () -> "a shadow is left behind");
  }

  /** The tables that do not stream up to the end of the log, or that still report something. */
  List<Table> unsettled() {
    boolean behind = setup.followsLog() && target.position.lsn().before(source.end());
    return Table.ALL.stream()
        .filter(
            table -> {
              TableState state = target.states.get(table.tableName());
              return behind
                  || state == null
                  || !state.current()
                  || state.reason() != null
                  || state.delay() != null
                  || (setup.mode(table) == SyncSettings.Mode.CDC
                      ? state.loading() != null
                      : !synced(table));
            })
        .toList();
  }

  /** What {@code _sluice_tables} says of the table. */
  String reason(Table table) {
    return Optional.ofNullable(target.states.get(table.tableName()))
            .map(TableState::reason)
            .orElse("")
        + target.report;
  }

  /** Increments see no deletes. */
  private boolean synced(Table table) {
    List<String> rows = texts(target.tables.get(table.tableName()).rows, 3);
    List<String> expected = texts(List.copyOf(source.visible(table).values()), 3);
    return setup.mode(table) == SyncSettings.Mode.INCREMENTAL
        ? rows.containsAll(expected)
        : rows.equals(expected);
  }

  private void check(Table table, TableState state, TargetRows live) {
    List<String> rows = texts(live.rows, 3);
    if (setup.mode(table) != SyncSettings.Mode.CDC && table.keyed()) {
      // Each chunk is of a moment of its own.
      Guarantee.EXACT.require(
          source
              .everyState(table)
              .flatMap(List::stream)
              .collect(Collectors.toSet())
              .containsAll(live.rows),
          () -> table + " has " + rows + ", not all of which the source ever held");
      return;
    }
    boolean ahead = state.ahead().stream().anyMatch(batch -> !target.position.hasTaken(batch));
    // After a reset of the sink, tables count as streaming until its first barrier.
    if (!state.current()
        || target.position.history().isEmpty()
        || ahead
        || setup.mode(table) != SyncSettings.Mode.CDC) {
      Guarantee.WHOLE.require(
          (setup.mode(table) == SyncSettings.Mode.CDC
                  ? source.everyState(table)
                  : source.shown.stream())
              .anyMatch(earlier -> earlier.size() == rows.size() && texts(earlier, 3).equals(rows)),
          () -> table + " stands still at " + rows + ", which the source never held");
      Guarantee.LOUD.require(
          state.current() || state.reason() != null || state.loading() != null,
          () -> table + " stands still with no reason");
      return;
    }
    Lsn position = target.position.lsn();
    checkApplied(table, live.applied);
    List<Row> expected = source.rowsAt(table, position);
    Supplier<String> difference =
        () ->
            table
                + " has "
                + rows
                + " at "
                + position
                + ", and the source had "
                + texts(expected, 3);
    Guarantee.WHOLE.require(
        texts(live.rows, Table.DOCUMENT).equals(texts(expected, Table.DOCUMENT)), difference);
    Guarantee.EXACT.require(rows.equals(texts(expected, 3)), difference);
  }

  /** Since its read, the table has taken an unbroken stretch of its changes, each once. */
  private void checkApplied(Table table, List<Lsn> applied) {
    if (applied.isEmpty()) {
      return;
    }
    List<Lsn> expected = new ArrayList<>();
    for (Database.Transaction transaction : source.log) {
      Lsn commit = transaction.commit.lsn();
      if (!commit.before(applied.get(0)) && commit.before(target.position.lsn())) {
        transaction.changes.stream()
            .filter(change -> table.has(change))
            .forEach(change -> expected.add(commit));
      }
    }
    Guarantee.ONCE.require(
        applied.equals(expected),
        () -> table + " took the changes of " + applied + " in place of " + expected);
  }

  private static List<String> texts(List<Row> rows, int columns) {
    List<String> texts = new ArrayList<>();
    rows.forEach(
        row ->
            texts.add(
                row.cell(0)
                    + " "
                    + row.cell(1)
                    + (columns > Table.DOCUMENT ? " " + row.cell(Table.DOCUMENT) : "")));
    Collections.sort(texts);
    return texts;
  }
}

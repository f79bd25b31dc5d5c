package io.pgsluice.harness.simulation;

import io.pgsluice.model.Lsn;
import io.pgsluice.model.Row;
import io.pgsluice.sink.ledger.TableState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Holds what a reader of the target would see against the source's history. */
record Audit(Database source, TargetState target) {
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
    boolean behind = target.position.lsn().before(source.end());
    return Table.ALL.stream()
        .filter(
            table -> {
              TableState state = target.states.get(table.tableName());
              return behind
                  || state == null
                  || !state.current()
                  || state.loading() != null
                  || state.reason() != null;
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

  private void check(Table table, TableState state, TargetRows live) {
    List<String> rows = texts(live.rows, 3);
    // After a reset of the sink, tables count as streaming until its first barrier.
    if (!state.current() || target.position.history().isEmpty()) {
      Guarantee.WHOLE.require(
          source
              .everyState(table)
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

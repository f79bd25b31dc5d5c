package io.pgsluice.sink.apply;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.Change;
import io.pgsluice.model.Row;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.ddl.HeldValues;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Hold;
import io.pgsluice.sink.stage.Entry;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a table that lacks some columns, or has some held: each held value goes to its hold's
 * table.
 */
final class HeldWriter implements TableWriter {

  private record Side(Hold hold, Hold.Cells cells, TargetTable table, TableWriter writer) {}

  private final Session session;
  private final List<Integer> present;
  private final TargetTable visible;
  private final TableWriter live;
  private final List<Side> sides = new ArrayList<>();
  private final Slice slice = new Slice();

  HeldWriter(
      Session session,
      TargetTable table,
      List<Hold> holds,
      Function<TargetTable, TableWriter> writers) {
    this.session = session;
    Map<String, String> ownTypes = new HashMap<>();
    for (Hold hold : holds) {
      if (hold.hasValues()) {
        Hold.Cells cells = requireNonNull(hold.cells());
        TargetTable values = new HeldValues(session, table, hold).table();
        sides.add(
            new Side(
                hold,
                cells,
                values,
                LiveWriters.of(session, values, true, false, Optional.empty())));
        ownTypes.put(table.columns().get(hold.position()), cells.typeSql());
      }
    }
    present = table.present();
    visible = table.only(present).withOwnTypes(ownTypes);
    live = writers.apply(visible);
  }

  @Override
  public void write(Entry entry, long sequence) {

    if (!slice.add(entry, sequence)) {
      flush();
    }
  }

  @Override
  public void flush() {
    List<Predicate<@Nullable String>> held = sides.stream().map(this::heldValues).toList();
    for (Slice.Pending pending : slice.entries()) {
      Change change = pending.entry().change();
      Change shown = change;
      for (int i = 0; i < sides.size(); i++) {
        Side side = sides.get(i);
        int column = side.hold().position();
        boolean waits =
            change.after() != null
                && !change.newRow().unchanged(column)
                && held.get(i).test(change.newRow().cell(column));
        side.writer().write(pending.entry().as(aside(change, side, waits)), pending.sequence());
        shown = waits ? shown.withAfter(masked(shown.newRow(), column, side.cells())) : shown;
      }
      live.write(
          pending.entry().as(shown.reshaped(visible.definition(), present)), pending.sequence());
    }
    live.flush();
    sides.forEach(side -> side.writer().flush());
    slice.clear();
  }

  private Predicate<@Nullable String> heldValues(Side side) {
    if (side.hold().kind() != Hold.Kind.CELLS) {
      return value -> true;
    }
    String[] values =
        slice.entries().stream()
            .flatMap(pending -> Stream.ofNullable(pending.entry().change().after()))
            .map(row -> row.cell(side.hold().position()))
            .filter(Objects::nonNull)
            .distinct()
            .toArray(String[]::new);
    Set<String> misfits =
        new HashSet<>(
            session.texts(
                "select value from unnest(?::text[]) value where not pgsluice._sluice_fits(value,"
                    + " ?, ?)",
                values,
                side.cells().sourceTypeSql(),
                side.cells().typeSql()));
    return misfits::contains;
  }

  private static Change aside(Change change, Side side, boolean waits) {
    List<Integer> key = change.definition().key();
    int column = side.hold().position();
    Change narrow =
        change.reshaped(
            side.table().definition(),
            Stream.concat(key.stream(), Stream.of(column, column)).toList());
    if (narrow.after() == null || narrow.newRow().partial()) {
      return narrow;
    }
    @Nullable String[] cells = narrow.newRow().copyOfCells();
    cells[key.size()] = waits ? cells[key.size()] : null;
    cells[key.size() + 1] = waits ? "t" : null;
    return narrow.withAfter(Row.of(cells));
  }

  private static Row masked(Row row, int column, Hold.Cells held) {
    @Nullable String[] cells = row.copyOfCells();
    BitSet unchanged = row.unchangedColumns();
    cells[column] = held.keepLast() ? null : held.shown();
    unchanged.set(column, held.keepLast());
    return Row.of(cells, unchanged);
  }
}

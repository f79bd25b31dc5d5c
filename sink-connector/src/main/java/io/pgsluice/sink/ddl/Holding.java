package io.pgsluice.sink.ddl;

import io.pgsluice.config.ColumnPattern;
import io.pgsluice.model.Ids;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.ExistingTable;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Hold;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Begins the holds that an evolution has found, and ends those that are over. */
record Holding(Session session, SinkConfig config, TargetTable table, ColumnDdl ddl) {

  /** After {@code rekeyed}, no value can be found by its old key. */
  List<Hold> settle(
      List<Hold> earlier, List<ColumnChange> changes, boolean rekeyed, long sequence) {
    holdGroups(changes);
    List<Hold> holds = new ArrayList<>();
    Set<Hold> continued = new HashSet<>();
    for (ColumnChange change : changes) {
      Hold was = rekeyed ? null : change.earlier;
      if (was != null) {
        continued.add(was);
      }
      if (was != null && was.cells() != null && !change.holdsValues()) {
        end(change, was, sequence);
      }
      if (change.held != null) {
        holds.add(hold(change, change.held, was));
      }
    }
    earlier.stream()
        .filter(hold -> !continued.contains(hold))
        .flatMap(hold -> hold.leftOver().stream())
        .forEach(holds::add);
    return holds;
  }

  private void holdGroups(List<ColumnChange> changes) {
    for (List<ColumnPattern> group :
        config.settings().get(SinkConfig.HELD_GROUPS, table.definition().table())) {
      List<ColumnChange> members =
          changes.stream()
              .filter(
                  change ->
                      group.stream().anyMatch(pattern -> pattern.excludes(change.column.name())))
              .toList();
      members.stream()
          .filter(change -> change.held == Hold.Kind.COLUMN)
          .findFirst()
          .ifPresent(
              cause ->
                  members.stream()
                      .filter(
                          change ->
                              !change.holdsValues()
                                  && !change.inKey
                                  && !change.name.isEmpty()
                                  && change.way != Hold.Way.DISCARD)
                      .forEach(
                          change ->
                              change.hold(
                                  Hold.Kind.GROUPED,
                                  "It is held with column "
                                      + cause.column.name()
                                      + ", and released when that hold ends.")));
    }
  }

  private void end(ColumnChange change, Hold hold, long sequence) {
    try {
      if (change.way != Hold.Way.DISCARD) {
        Obstacle.attempt(
            session, () -> new HeldValues(session, table, hold).patch(change.position, sequence));
      }
      HeldValues.drop(session, hold);
    } catch (Obstacle e) {
      change.hold(
          Hold.Kind.COLUMN,
          "The held values of column "
              + change.column.name()
              + " cannot be written. "
              + e.reason()
              + " Mend them in "
              + hold.values()
              + ", or discard the hold.");
    }
  }

  private Hold hold(ColumnChange change, Hold.Kind kind, @Nullable Hold was) {
    Hold hold =
        new Hold(
            was == null ? Ids.random() : was.id(),
            kind,
            change.position,
            change.column.name(),
            change.reason,
            change.holdsValues() ? cells(change) : null,
            change.manual,
            kind == Hold.Kind.GROUPED ? null : change.way);
    if (hold.cells() != null && (was == null || was.cells() == null)) {
      new HeldValues(session, table, hold).create();
    }
    return hold;
  }

  private Hold.Cells cells(ColumnChange change) {
    TableName source = table.definition().table();
    ExistingTable.Attribute attribute = ddl.attribute(change.name);
    String typeSql = attribute == null ? "" : attribute.fullTypeSql();
    String shown = config.settings().get(SinkConfig.HELD_VALUE, source);
    boolean fits =
        attribute != null
            && !shown.isEmpty()
            && session.test(
                "select pgsluice._sluice_fits(?, ?, ?)", shown, attribute.typeSql(), typeSql);
    return new Hold.Cells(
        typeSql,
        change.typeSql,
        config.settings().get(SinkConfig.HELD_CELLS, source) == SinkConfig.HeldCells.LAST,
        fits ? shown : null,
        change.fill());
  }
}

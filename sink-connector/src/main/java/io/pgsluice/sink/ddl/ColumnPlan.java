package io.pgsluice.sink.ddl;

import static java.util.Objects.requireNonNull;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Column;
import io.pgsluice.sink.config.Policy;
import io.pgsluice.sink.layout.ExistingTable;
import io.pgsluice.sink.ledger.Hold;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.type.Widening;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds what each column needs, and holds what the settings do not allow. It changes nothing. */
record ColumnPlan(
    TableState state, Succession succession, ColumnDdl table, Policy policy, Occasion occasion) {

  List<ColumnChange> make(List<String> names, List<String> types) {
    List<Integer> origins = succession.origins();
    List<ColumnChange> changes = new ArrayList<>();
    for (int i = 0; i < origins.size(); i++) {
      int origin = origins.get(i);
      Hold earlier =
          state.holds().stream()
              .filter(hold -> origin >= 0 && hold.position() == origin)
              .findAny()
              .orElse(null);
      ColumnChange change =
          new ColumnChange(i, succession.next(), names.get(i), types.get(i), earlier);
      change.way =
          earlier != null && earlier.way() != null
              ? earlier.way()
              : state.tableHold().map(Hold::way).orElse(null);
      change.name = origin < 0 ? "" : requireNonNull(state.live()).columns().get(origin);
      judge(change, origin < 0 ? null : succession.earlier().columns().get(origin));
      changes.add(change);
    }
    return changes;
  }

  private void judge(ColumnChange change, @Nullable Column before) {
    change.keepsVersion =
        before != null
            && before.name().equals(change.column.name())
            && (change.earlier == null || change.earlier.kind() != Hold.Kind.NAME);
    ExistingTable.Attribute attribute = table.attribute(change.name);
    if (attribute == null) {
      if (!change.name.isEmpty() && occasion != Occasion.WHOLE_READ) {
        throw SluiceException.fatal(
            "Column "
                + change.name
                + " is gone from its table on the target. Add it again, and read the table again");
      }
      change.name = "";
      // One that was left out has missed values, which only a read can make up for.
      if (before == null || change.earlier != null || occasion == Occasion.WHOLE_READ) {
        judgeNew(change);
      }
    } else if (!attribute.takes(change.column)) {
      judgeType(change, requireNonNull(before), attribute);
    }
    if (change.way == Hold.Way.DISCARD && change.earlierCells() != null) {
      discard(change);
    }
    if (change.held == null && change.way == null && change.misnamed()) {
      policy
          .againstAnyChange()
          .ifPresent(
              setting -> change.hold(Hold.Kind.NAME, change.describe() + ", and " + setting + "."));
    }
  }

  private void judgeNew(ColumnChange change) {
    boolean unasked = change.way == null && !table.madeByHand(change.wanted);
    if (unasked && policy.ignoresNewColumns() && !change.inKey && change.earlier == null) {
      return;
    }
    change.need = ColumnChange.Need.ADDING;
    policy
        .againstAnyChange()
        .filter(setting -> unasked)
        .ifPresent(
            setting -> change.hold(Hold.Kind.COLUMN, change.describe() + ", and " + setting + "."));
  }

  private void judgeType(ColumnChange change, Column before, ExistingTable.Attribute attribute) {
    Hold earlier = change.earlier;
    boolean wasHeld =
        earlier != null
            && (earlier.kind() == Hold.Kind.COLUMN || earlier.kind() == Hold.Kind.CELLS);
    change.manual =
        before.hasTypeOf(change.column) && (!wasHeld || requireNonNull(earlier).manual());
    boolean handGiven = wasHeld ? requireNonNull(earlier).manual() : !attribute.takes(before);
    if ((handGiven && attribute.holds(change.column))
        || (change.manual && !wasHeld && occasion == Occasion.CHANGE)) {
      return;
    }
    boolean widening = Widening.holds(attribute.asColumn(), change.column);
    change.need = widening ? ColumnChange.Need.WIDENING : ColumnChange.Need.RETYPING;
    String remedy = ". To make the change by hand, run: " + table.alterTypeSql(change, widening);
    if (change.way != null) {
      return;
    }
    if (change.manual) {
      // A read compares whole rows, which takes the same types.
      boolean someCells =
          !occasion.read() && (!wasHeld || requireNonNull(earlier).kind() == Hold.Kind.CELLS);
      change.hold(
          someCells ? Hold.Kind.CELLS : Hold.Kind.COLUMN,
          change.describe()
              + ", and was given "
              + attribute.fullTypeSql()
              + " here"
              + (someCells ? ", which does not take all of its values" : "")
              + remedy);
    } else {
      policy
          .againstTypeChange(widening)
          .ifPresent(
              setting ->
                  change.hold(
                      Hold.Kind.COLUMN,
                      change.describe()
                          + " and "
                          + attribute.fullTypeSql()
                          + " here, and "
                          + setting
                          + remedy));
    }
  }

  /** A column that only some values missed goes on taking the others. */
  private static void discard(ColumnChange change) {
    if (requireNonNull(change.earlier).kind() == Hold.Kind.COLUMN) {
      change.name = "";
    }
    change.need = ColumnChange.Need.NOTHING;
  }
}

package io.pgsluice.harness.demo;

import io.pgsluice.postgres.Session;
import io.pgsluice.sink.ledger.Ledger;
import java.util.List;

/**
 * Shows {@code _sluice_tables}: redrawn in place on a terminal, and at each change of state in a
 * pipe.
 */
final class ProgressDisplay {
  private static final int BAR = 24;

  private record Line(String table, String state, String detail) {}

  private final Session target;
  private final boolean terminal;
  private List<String> shownStates = List.of();
  private int drawn;

  ProgressDisplay(Session target, boolean terminal) {
    this.terminal = terminal;
    this.target = target;
  }

  /** Returns whether there are tables, and all of them are streaming. */
  boolean show(long transactions) {
    List<Line> lines =
        !Ledger.exists(target)
            ? List.of()
            : target.query(
                """
                select source_table, state, rows_read, rows_estimated, round(extract(epoch from lag) * 1000)::int8
                from pgsluice._sluice_tables order by 1\
                """,
                row ->
                    new Line(
                        row.getString(1),
                        row.getString(2),
                        detail(row.getString(2), row.getLong(3), row.getLong(4), row.getLong(5))));
    List<String> states = lines.stream().map(Line::state).toList();
    if (terminal || !states.equals(shownStates)) {
      System.out.print(terminal && drawn > 0 ? "\u001b[" + drawn + "A\u001b[J" : "");
      System.out.printf("  %,d transactions written at the source%n", transactions);
      lines.forEach(
          line ->
              System.out.printf("  %-12s %-10s %s%n", line.table(), line.state(), line.detail()));
      drawn = lines.size() + 1;
      shownStates = states;
    }
    return !states.isEmpty() && states.stream().allMatch("streaming"::equals);
  }

  private static String detail(String state, long rows, long estimate, long lagMillis) {
    int filled = (int) Math.min(BAR, BAR * rows / Math.max(1, estimate));
    return switch (state) {
      case "reading" ->
          String.format("[%s%s] %,d rows", "#".repeat(filled), ".".repeat(BAR - filled), rows);
      case "streaming" -> "lag " + lagMillis + " ms";
      default -> "";
    };
  }
}

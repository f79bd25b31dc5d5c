package io.pgsluice.cli.status;

import static java.util.stream.Collectors.joining;

import io.pgsluice.cli.connect.ConnectorStatus;
import io.pgsluice.cli.pipeline.Copy;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Grid;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.cli.report.Words;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a pipeline is doing.
 *
 * @param state {@code healthy}, {@code reading}, {@code needs attention}, {@code paused}, {@code
 *     stopped}, {@code cut over} or {@code unknown}
 * @param errors each with its remedy
 * @param unknown why a database could not be asked
 */
public record Status(
    String name,
    String version,
    String state,
    List<ConnectorStatus> connectors,
    @Nullable Log log,
    List<Copy.Table> tables,
    List<Copy.Hold> holds,
    List<Copy.Item> waitingObjects,
    List<String> errors,
    List<String> unknown) {
  /**
   * The source's slot.
   *
   * @param lagBytes how far the target is behind the end of the log
   */
  public record Log(String slot, long retainedBytes, @Nullable Long lagBytes) {}

  public static Status of(Deployment deployment, Databases databases) {
    return new Inquiry(deployment, databases).status();
  }

  public Exit exit() {
    return switch (state) {
      case "healthy", "reading", "cut over" -> Exit.DONE;
      case "unknown" -> Exit.UNANSWERED;
      default -> Exit.FOUND;
    };
  }

  public void print(Terminal terminal) {
    terminal.verdict(
        exit() == Exit.DONE, "Pipeline " + name + ": " + state + " (version " + version + ")");
    connectors.forEach(
        connector ->
            terminal.print(
                connector.name()
                    + " is "
                    + connector.connector().state()
                    + IntStream.range(0, connector.tasks().size())
                        .mapToObj(
                            i ->
                                ", task "
                                    + i
                                    + " "
                                    + connector.tasks().get(i).state()
                                    + " on "
                                    + connector.tasks().get(i).worker())
                        .collect(joining())));
    if (log != null) {
      terminal.print(
          "Slot "
              + log.slot()
              + " retains "
              + Words.bytes(log.retainedBytes())
              + " of WAL"
              + (log.lagBytes() == null
                  ? ""
                  : ", and the target is " + Words.bytes(log.lagBytes()) + " behind"));
    }
    Grid grid = new Grid("TABLE", "STATE", "LAG", "PROGRESS");
    tables.forEach(
        table ->
            grid.add(
                table.name(), table.state(), Words.seconds(table.lagSeconds()), progress(table)));
    grid.print(terminal);
    terminal.list(
        "Holds",
        holds.stream()
            .map(
                hold ->
                    hold.id()
                        + " "
                        + hold.table()
                        + (hold.column() == null ? "" : " " + hold.column())
                        + ": "
                        + hold.reason())
            .toList());
    terminal.list("Waiting objects", waitingObjects.stream().map(Copy.Item::said).toList());
    terminal.list("Errors", errors);
    terminal.list("Not known", unknown);
  }

  /** The estimate is Postgres', so a read can pass it. */
  private static String progress(Copy.Table table) {
    int width = 20;
    if (table.rowsRead() == null || !table.state().equals("reading")) {
      return "";
    }
    if (table.rowsEstimated() == null || table.rowsEstimated() == 0) {
      return Words.count(table.rowsRead(), "row");
    }
    long percent = Math.min(99, 100 * table.rowsRead() / table.rowsEstimated());
    int filled = (int) (percent * width / 100);
    return "["
        + "#".repeat(filled)
        + "-".repeat(width - filled)
        + "] "
        + percent
        + "% of "
        + Words.count(table.rowsEstimated(), "row")
        + (table.etaSeconds() == null ? "" : ", ETA " + Words.seconds(table.etaSeconds()));
  }
}

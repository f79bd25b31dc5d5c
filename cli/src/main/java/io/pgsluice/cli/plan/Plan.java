package io.pgsluice.cli.plan;

import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.cli.report.Grid;
import io.pgsluice.cli.report.Terminal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What applying one pipeline would do.
 *
 * @param wanted with the requests of the one that runs
 * @param live what its connectors are now, for those that exist
 */
public record Plan(
    Declared wanted,
    Map<Side, Live> live,
    List<Difference> changes,
    List<StreamPlan> streams,
    List<String> problems,
    List<String> warnings) {
  /** A connector on the cluster. */
  public record Live(Map<String, String> config, State state) {}

  /** A setting before and after, with no secret. Null is not set. */
  public record Difference(
      String connector, String setting, @Nullable String before, @Nullable String after) {}

  /** Its JSON form. */
  public record Report(
      String name,
      String action,
      String version,
      List<Difference> changes,
      List<StreamPlan> streams,
      List<String> problems,
      List<String> warnings) {}

  public String name() {
    return wanted.pipeline().name();
  }

  public String action() {
    return live.isEmpty() ? "created" : changes.isEmpty() ? "unchanged" : "updated";
  }

  public Report report() {
    return new Report(
        name(), action(), wanted.pipeline().version(), changes, streams, problems, warnings);
  }

  public String headline(boolean done) {
    return "Pipeline "
        + name()
        + (done ? " " : changes.isEmpty() ? " is " : " would be ")
        + action()
        + " (version "
        + wanted.pipeline().version()
        + ")";
  }

  public void print(Terminal terminal) {
    terminal.verdict(problems.isEmpty(), headline(false));
    terminal.list(
        "Changes",
        changes.stream()
            .map(
                change ->
                    change.connector()
                        + " "
                        + change.setting()
                        + ": "
                        + (live.isEmpty()
                            ? ""
                            : Objects.requireNonNullElse(change.before(), "(not set)") + " -> ")
                        + Objects.requireNonNullElse(change.after(), "(not set)"))
            .toList());
    Grid grid = new Grid("STREAM", "READ", "WRITE", "GUARANTEE", "REASON");
    streams.forEach(
        stream ->
            grid.add(
                stream.name(), stream.read(), stream.write(), stream.guarantee(), stream.reason()));
    grid.print(terminal);
    printReads(terminal);
    printFindings(terminal);
  }

  public void printReads(Terminal terminal) {
    terminal.list(
        "Reads",
        streams.stream()
            .filter(stream -> stream.whyRead() != null && !live.isEmpty())
            .map(stream -> stream.name() + ": " + stream.whyRead())
            .toList());
  }

  public void printFindings(Terminal terminal) {
    terminal.list("Warnings", warnings);
    terminal.list("Problems", problems);
  }
}

package io.pgsluice.cli.command;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.cutover.Blocker;
import io.pgsluice.cli.cutover.Cutover;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.failure.SluiceException;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "cutover",
    description = {
      "Makes a mirror's target the primary.",
      "It checks, verifies and analyzes; has writes stopped; waits for the last of them; sets the"
          + " sequences; and seals the target against the old server."
    },
    footer = {
      "  pgsluice cutover shop --dry-run",
      "  pgsluice cutover shop --stop-with 'systemctl stop shop' --reverse"
    })
final class CutoverCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();

  @Option(names = "--dry-run", description = "Only checks and verifies.")
  private boolean dryRun;

  @Option(
      names = "--stop-with",
      paramLabel = "COMMAND",
      description =
          "A shell command that stops the application's writes. Without it you are asked to.")
  private Optional<String> stopCommand = Optional.empty();

  @Option(names = "--writes-stopped", description = "Writes have stopped already.")
  private boolean stopped;

  @Option(
      names = "--acknowledge",
      split = ",",
      paramLabel = "KIND",
      description =
          "Goes on past blockers of this kind: waiting, holds, differences, empty-views, passwords,"
              + " not-carried or schema-changes.")
  private Set<Blocker.Kind> acknowledged = new HashSet<>();

  @Option(names = "--no-verify", description = "Does not compare the rows, if you just have.")
  private boolean unverified;

  @Option(
      names = "--reverse",
      description = "Starts NAME-back, which keeps the old server current.")
  private boolean reverse;

  @Mixin private TimeoutOption timeout = new TimeoutOption();
  @Mixin private OutputOptions output = new OutputOptions();

  private boolean askedToStop;

  @Override
  public Exit run(Terminal terminal) {
    if (stopped && stopCommand.isPresent()) {
      throw Refusal.badInput("Pass either --stop-with or --writes-stopped");
    }
    if (!dryRun && !stopped && stopCommand.isEmpty() && !terminal.interactive()) {
      throw Refusal.badInput(
          "There is no terminal to ask at, so pass --stop-with or --writes-stopped");
    }
    return pipeline.with(
        terminal,
        timeout.longest(),
        progress -> {
          Cutover cutover =
              new Cutover(
                  progress,
                  pipeline.access(terminal),
                  new Cutover.Terms(
                      acknowledged,
                      !unverified,
                      reverse,
                      dryRun ? Optional.empty() : Optional.of(() -> stopWrites(terminal))));
          Cutover.Outcome outcome = run(cutover, terminal);
          output.show(terminal, outcome, () -> print(outcome, terminal));
          if (outcome.safe()) {
            standDown(cutover, outcome.name(), terminal);
          }
          return Exit.unless(!outcome.blocked());
        });
  }

  private Cutover.Outcome run(Cutover cutover, Terminal terminal) {
    try {
      return cutover.run();
    } catch (Refusal | SluiceException | ConnectClient.Failure e) {
      if (askedToStop && !cutover.mayHaveSealed()) {
        terminal.tell("Not cut over. The application can write to the source again.");
      }
      throw e;
    }
  }

  private void stopWrites(Terminal terminal) {
    askedToStop = true;
    if (stopCommand.isEmpty()) {
      if (!stopped) {
        terminal.confirm(
            "All is ready. Stop the application's writes now. Have they stopped?",
            "--writes-stopped");
      }
      return;
    }
    try {
      // Standard output is for the report.
      int code =
          new ProcessBuilder("sh", "-c", "exec >&2\n" + stopCommand.get())
              .inheritIO()
              .start()
              .onExit()
              .join()
              .exitValue();
      if (code != 0) {
        throw Refusal.found(
            "The command of --stop-with ended with "
                + code
                + ". Nothing is sealed, and the pipeline runs on");
      }
    } catch (IOException e) {
      throw Refusal.badInput(
          "Cannot start sh for --stop-with. Stop the writes yourself, and pass --writes-stopped");
    }
  }

  private void print(Cutover.Outcome outcome, Terminal terminal) {
    for (Blocker.Kind kind : Blocker.Kind.values()) {
      terminal.list(
          acknowledged.contains(kind)
              ? "Acknowledged, " + kind
              : "Mend these, or pass --acknowledge " + kind,
          outcome.blockers().stream()
              .filter(blocker -> blocker.kind() == kind)
              .map(Blocker::text)
              .toList());
    }
    terminal.verdict(
        !outcome.blocked(),
        outcome.safe()
            ? "It is safe to point the application at the target, which has all up to "
                + outcome.lsn()
                + ". Writes have been stopped for "
                + Words.seconds(outcome.stoppedSeconds())
                + "."
                + (outcome.wayBack() == null
                    ? ""
                    : " " + outcome.wayBack() + " keeps the old server current.")
            : outcome.blocked()
                ? "Not cut over. The pipeline runs on"
                    + (askedToStop ? ", and the application can write to the source again." : ".")
                : "Nothing blocks a cutover.");
  }

  /** The cutover stands whatever becomes of this. */
  private static void standDown(Cutover cutover, String name, Terminal terminal) {
    try {
      cutover.standDown().forEach(terminal::tell);
    } catch (Refusal | SluiceException | ConnectClient.Failure e) {
      terminal.tell("The old server may still hold WAL. " + e.getMessage());
    }
    terminal.tell("To remove what is left, run: pgsluice delete " + name);
  }
}

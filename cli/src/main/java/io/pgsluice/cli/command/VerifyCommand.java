package io.pgsluice.cli.command;

import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.cli.verify.Comparison;
import io.pgsluice.cli.verify.Verifier;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "verify",
    description = "Compares source and target while writes go on, and names the keys that differ.",
    footer = {"  pgsluice verify shop --wait", "  pgsluice verify shop --stream orders --repair"})
final class VerifyCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();
  @Mixin private StreamOptions streams = new StreamOptions();

  @Option(names = "--wait", description = "First waits for the tables to be read.")
  private boolean waits;

  @Option(
      names = "--sync",
      description =
          "Syncs the incremental and full_refresh streams that differ, to tell why they do.")
  private boolean syncs;

  @Option(
      names = "--repair",
      description =
          "Reads the tables that differ again, and compares them once more. Implies --sync.")
  private boolean repairs;

  @Mixin private TimeoutOption timeout = new TimeoutOption();
  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    return pipeline.with(
        terminal,
        timeout.longest(),
        progress -> {
          progress.operations().refuseIfCutOver();
          List<SourceTable> tables = streams.tables(progress);
          if (waits) {
            progress.loaded(
                tables.stream()
                    .filter(table -> !table.selection().paused() && table.problem() == null)
                    .map(SourceTable::name)
                    .toList());
          }
          List<Comparison> found = new Verifier(progress, syncs || repairs).compare(tables);
          boolean mends = repairs && Comparison.exit(found) == Exit.FOUND;
          if (mends) {
            if (!output.json()) {
              Comparison.print(found, terminal);
            }
            terminal.tell("Repairing");
          }
          List<Comparison> last = mends ? Verifier.repair(progress, tables, found) : found;
          output.show(terminal, last, () -> Comparison.print(last, terminal));
          return Comparison.exit(last);
        });
  }
}

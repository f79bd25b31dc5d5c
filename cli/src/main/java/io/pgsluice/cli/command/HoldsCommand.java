package io.pgsluice.cli.command;

import io.pgsluice.cli.pipeline.Copy;
import io.pgsluice.cli.pipeline.Holds;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Grid;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.sink.ledger.Hold;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "holds",
    description = "Lists the table changes that the target has not followed, and ends them.",
    footer = {"  pgsluice holds shop", "  pgsluice holds release shop --id 4be1c07a92d3"},
    subcommands = {HoldsCommand.Release.class, HoldsCommand.Discard.class})
final class HoldsCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();
  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    return pipeline.with(
        terminal,
        progress -> {
          List<Copy.Hold> holds = progress.databases().copy().holds();
          output.show(
              terminal,
              holds,
              () -> {
                Grid grid = new Grid("ID", "TABLE", "COLUMN", "HELD", "REASON");
                holds.forEach(
                    hold ->
                        grid.add(
                            hold.id(), hold.table(), hold.column(), hold.held(), hold.reason()));
                grid.print(terminal);
                if (holds.isEmpty()) {
                  terminal.print("Nothing is held.");
                }
              });
          return Exit.DONE;
        });
  }

  static final class Chosen {
    @Option(
        names = "--id",
        required = true,
        split = ",",
        paramLabel = "ID",
        description = "The hold. Can be repeated.")
    private List<String> ids = new ArrayList<>();
  }

  @CommandLine.Command(
      name = "release",
      description = "Makes a held change, and patches its values in.",
      footer = "  pgsluice holds release shop --id 4be1c07a92d3 --new-version")
  static final class Release implements Action {
    @Mixin private PipelineOptions pipeline = new PipelineOptions();

    @Mixin private Chosen chosen = new Chosen();

    @Option(
        names = "--new-version",
        description = "Adds a column with the source's type beside the old one.")
    private boolean newVersion;

    @Mixin private TimeoutOption timeout = new TimeoutOption();
    @Mixin private OutputOptions output = new OutputOptions();

    @Override
    public Exit run(Terminal terminal) {
      return pipeline.with(
          terminal,
          timeout.longest(),
          progress ->
              output.done(
                  terminal,
                  progress.deployment().name(),
                  new Holds(progress)
                          .end(chosen.ids, newVersion ? Hold.Way.RELEASE_AS_NEW : Hold.Way.RELEASE)
                          .stream()
                          .map(id -> "Released " + id)
                          .toList()));
    }
  }

  @CommandLine.Command(
      name = "discard",
      description = "Drops a hold's values.",
      footer = "  pgsluice holds discard shop --id 4be1c07a92d3 --yes")
  static final class Discard implements Action {
    @Mixin private PipelineOptions pipeline = new PipelineOptions();

    @Mixin private Chosen chosen = new Chosen();

    @Option(
        names = {"-y", "--yes"},
        description = "Does not ask.")
    private boolean yes;

    @Mixin private TimeoutOption timeout = new TimeoutOption();
    @Mixin private OutputOptions output = new OutputOptions();

    @Override
    public Exit run(Terminal terminal) {
      return pipeline.with(
          terminal,
          timeout.longest(),
          progress -> {
            if (!yes) {
              terminal.confirm(
                  "Drop the values of " + Words.count(chosen.ids.size(), "hold") + "?", "--yes");
            }
            return output.done(
                terminal,
                progress.deployment().name(),
                new Holds(progress)
                    .end(chosen.ids, Hold.Way.DISCARD).stream()
                        .map(id -> "Discarded " + id)
                        .toList());
          });
    }
  }
}

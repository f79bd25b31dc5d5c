package io.pgsluice.cli.command;

import io.pgsluice.cli.pipeline.Copy;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Grid;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.model.TableName;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "syncs",
    description = "Lists past syncs, newest first.",
    footer = "  pgsluice syncs shop --stream orders --limit 20")
final class SyncsCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();
  @Mixin private StreamOptions streams = new StreamOptions();

  @Option(names = "--limit", paramLabel = "N", description = "How many of each table. Default: 5.")
  private int limit = 5;

  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    if (limit < 1) {
      throw Refusal.badInput("--limit takes a number from 1 up");
    }
    return pipeline.with(
        terminal,
        progress -> {
          Set<String> wanted =
              streams.all()
                  ? Set.of()
                  : streams.names(progress).stream()
                      .map(TableName::toString)
                      .collect(Collectors.toSet());
          List<Copy.Sync> syncs =
              progress.databases().copy().syncs(limit).stream()
                  .filter(sync -> streams.all() || wanted.contains(sync.table()))
                  .toList();
          output.show(
              terminal,
              syncs,
              () -> {
                Grid grid = new Grid("TABLE", "STARTED", "TOOK", "ROWS", "RESULT");
                syncs.forEach(
                    sync ->
                        grid.add(
                            sync.table(),
                            sync.startedAt(),
                            Words.seconds(sync.seconds()),
                            Words.number(sync.rows()),
                            sync.error() != null
                                ? sync.error()
                                : sync.seconds() == null ? "running" : "done"));
                grid.print(terminal);
                if (syncs.isEmpty()) {
                  terminal.print("There has been no sync.");
                }
              });
          return Exit.DONE;
        });
  }
}

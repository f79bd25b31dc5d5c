package io.pgsluice.cli.command;

import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.model.TableName;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

@CommandLine.Command(
    name = "pause",
    description = "Pauses a pipeline, which then holds WAL, or some streams, which do not.",
    footer = "  pgsluice pause shop --stream orders")
final class PauseCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();
  @Mixin private StreamOptions streams = new StreamOptions();
  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    return pipeline.with(
        terminal,
        progress -> {
          String name = progress.deployment().name();
          if (streams.all()) {
            progress.deployment().move(State.PAUSED, Side.values());
            return output.done(
                terminal,
                name,
                List.of(
                    "Paused "
                        + name
                        + (progress.databases().pipeline().sourceConfig().followsLog()
                            ? ". Its slot holds WAL until you resume it"
                            : "")));
          }
          List<TableName> tables = streams.names(progress);
          progress.operations().pause(tables);
          return output.done(
              terminal, name, tables.stream().map(table -> "Paused " + table).toList());
        });
  }
}

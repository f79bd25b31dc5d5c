package io.pgsluice.cli.command;

import io.pgsluice.cli.connect.ConnectorStatus;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.SyncSettings;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

@CommandLine.Command(
    name = "resume",
    description = "Resumes a pipeline and restarts its failed tasks, or resumes some streams.",
    footer = "  pgsluice resume shop")
final class ResumeCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();
  @Mixin private StreamOptions streams = new StreamOptions();
  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    return pipeline.with(
        terminal,
        progress -> {
          progress.operations().refuseIfCutOver();
          String name = progress.deployment().name();
          if (streams.all()) {
            boolean failed =
                Stream.of(Side.values())
                    .anyMatch(
                        side ->
                            progress
                                .deployment()
                                .status(side)
                                .flatMap(ConnectorStatus::failure)
                                .isPresent());
            progress.operations().resume();
            List<String> paused =
                progress
                    .databases()
                    .pipeline()
                    .sourceConfig()
                    .settings()
                    .changed(SyncSettings.PAUSED);
            return output.done(
                terminal,
                name,
                List.of(
                    "Resumed "
                        + name
                        + (failed
                            ? ", and restarted its failed tasks. See with status whether they fail"
                                + " again"
                            : "")
                        + (paused.isEmpty()
                            ? ""
                            : ". Some streams stay paused until you name them with --stream")));
          }
          List<TableName> tables = streams.names(progress);
          progress.operations().resume(tables);
          return output.done(
              terminal, name, tables.stream().map(table -> "Resumed " + table).toList());
        });
  }
}

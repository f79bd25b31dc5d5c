package io.pgsluice.cli.command;

import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Removal;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Terminal;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "delete",
    description = {
      "Removes the connectors, the slot, and the publication and triggers if the source made them.",
      "The target's data and the topics stay. If the connectors are gone already, pass -f."
    },
    footer = "  pgsluice delete shop")
final class DeleteCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();

  @Option(
      names = {"-y", "--yes"},
      description = "Does not ask.")
  private boolean yes;

  @Option(
      names = "--keep-source",
      description = "Removes only the connectors, as when the source's server is gone.")
  private boolean keepsSource;

  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    Deployment deployment = pipeline.one(terminal);
    Pipeline deleted =
        deployment
            .config(Side.SOURCE)
            .filter(Side.SOURCE::runs)
            .map(source -> new Pipeline(deployment.name(), source, Map.of()).readable())
            .or(() -> pipeline.inFiles(deployment.name()))
            .orElseGet(deployment::pipeline);
    if (!yes) {
      terminal.confirm(
          "Delete pipeline "
              + deleted.name()
              + (keepsSource || !deleted.sourceConfig().followsLog()
                  ? ""
                  : " and slot " + deleted.sourceConfig().slot())
              + "? The target's data stays.",
          "--yes");
    }
    try (Databases databases = new Databases(deleted, deployment, pipeline.access(terminal))) {
      List<String> done = new Removal(deployment, databases).delete(!keepsSource);
      return output.done(
          terminal,
          deleted.name(),
          done.isEmpty() ? List.of("Nothing of " + deleted.name() + " is left") : done);
    }
  }
}

package io.pgsluice.cli.command;

import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "reset",
    description = {
      "Reads some streams again, or starts the source over, which also mends a lost slot.",
      "The target keeps its rows until each read is complete."
    },
    footer = "  pgsluice reset shop --stream orders --wait")
final class ResetCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();
  @Mixin private StreamOptions streams = new StreamOptions();

  @Option(names = "--wait", description = "Returns once the target has the new reads.")
  private boolean waits;

  @Mixin private TimeoutOption timeout = new TimeoutOption();
  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    return pipeline.with(
        terminal,
        timeout.longest(),
        progress -> {
          progress.operations().refuseIfCutOver();
          String name = progress.deployment().name();
          List<TableName> tables =
              streams.all() && !waits
                  ? List.of()
                  : streams.tables(progress).stream()
                      .filter(
                          table ->
                              !streams.all()
                                  || !(table.selection().paused()
                                      || table.selection().skipsFirstRead()))
                      .map(SourceTable::name)
                      .toList();
          Runnable request =
              streams.all()
                  ? progress.operations()::reset
                  : () -> progress.operations().read(tables);
          if (waits) {
            progress.read(tables, request);
          } else {
            request.run();
          }
          return output.done(
              terminal,
              name,
              List.of(
                  (waits ? "Read " : "Reading ")
                      + (streams.all() ? "all of " + name : Sql.list(tables, TableName::toString))
                      + " again"));
        });
  }
}

package io.pgsluice.cli.command;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.pipeline.Access;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.cli.status.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "status",
    description =
        "Shows tasks, tables, lag, retained WAL, holds and errors: of one pipeline, or of all.",
    footer = "  pgsluice status shop --watch")
final class StatusCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();

  @Option(
      names = "--watch",
      description = "Shows it again every two seconds, until you interrupt it.")
  private boolean watch;

  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    List<Deployment> deployments = pipeline.several(terminal);
    Access access = pipeline.access(terminal);
    if (deployments.size() > 1 && !access.given().isEmpty()) {
      throw Refusal.badInput("--source-dsn and --target-dsn are for one pipeline. Name it");
    }
    Exit exit = show(terminal, deployments, access);
    while (watch && !terminal.out().checkError() && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(2));
      try {
        exit = show(terminal, deployments, access);
      } catch (ConnectClient.Failure e) {
        terminal.tell(String.valueOf(e.getMessage()));
      }
    }
    return exit;
  }

  private Exit show(Terminal terminal, List<Deployment> deployments, Access access) {
    List<Status> statuses = new ArrayList<>();
    Exit exit = Exit.DONE;
    for (Deployment deployment : deployments) {
      try (Databases databases = new Databases(deployment.pipeline(), deployment, access)) {
        statuses.add(Status.of(deployment, databases));
      } catch (Refusal e) {
        // One that has just been deleted must not hide the others.
        if (deployments.size() == 1) {
          throw e;
        }
        terminal.tell(e.reason());
        exit = Exit.UNANSWERED;
      }
    }
    output.show(
        terminal,
        statuses,
        () -> {
          if (watch) {
            terminal.clear();
          }
          if (statuses.isEmpty()) {
            terminal.print("There is no pipeline.");
          }
          statuses.forEach(status -> status.print(terminal));
        });
    return statuses.stream().map(Status::exit).reduce(exit, Exit::or);
  }
}

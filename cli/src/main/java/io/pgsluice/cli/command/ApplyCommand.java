package io.pgsluice.cli.command;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.plan.Plan;
import io.pgsluice.cli.plan.Planner;
import io.pgsluice.cli.plan.Rollout;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "apply",
    description = "Creates or updates pipelines: all of them, or none.",
    footer = "  pgsluice apply -f databases.yaml -f shop.yaml")
final class ApplyCommand implements Action {
  @Mixin private FileOptions files = new FileOptions();

  @Option(names = "--dry-run", description = "Validates, and changes nothing.")
  private boolean dryRun;

  @Mixin private WorkerOptions worker = new WorkerOptions();
  @Mixin private DsnOptions dsns = new DsnOptions();
  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    List<Declared> pipelines = files.pipelines(terminal);
    ConnectClient connect = worker.client(terminal);
    List<Plan> plans = Planner.plan(pipelines, connect, dsns.access(terminal));
    boolean sound = plans.stream().allMatch(plan -> plan.problems().isEmpty());
    if (sound && !dryRun) {
      Rollout.apply(connect, plans);
    }
    output.show(
        terminal,
        plans.stream().map(Plan::report).toList(),
        () -> {
          for (Plan plan : plans) {
            terminal.verdict(plan.problems().isEmpty(), plan.headline(sound && !dryRun));
            plan.printReads(terminal);
            plan.printFindings(terminal);
          }
        });
    if (!sound) {
      throw Refusal.found("Nothing is applied. Mend the problems, and apply again");
    }
    return Exit.DONE;
  }
}

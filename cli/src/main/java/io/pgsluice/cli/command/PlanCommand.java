package io.pgsluice.cli.command;

import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.plan.Plan;
import io.pgsluice.cli.plan.Planner;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Terminal;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

@CommandLine.Command(
    name = "plan",
    description = "Shows what apply would change, and how each stream would be replicated.",
    footer = "  pgsluice plan -f shop.yaml")
final class PlanCommand implements Action {
  @Mixin private FileOptions files = new FileOptions();
  @Mixin private WorkerOptions worker = new WorkerOptions();
  @Mixin private DsnOptions dsns = new DsnOptions();
  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    List<Declared> pipelines = files.pipelines(terminal);
    List<Plan> plans = Planner.plan(pipelines, worker.client(terminal), dsns.access(terminal));
    output.show(
        terminal,
        plans.stream().map(Plan::report).toList(),
        () -> plans.forEach(plan -> plan.print(terminal)));
    return Exit.unless(plans.stream().allMatch(plan -> plan.problems().isEmpty()));
  }
}

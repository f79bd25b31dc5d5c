package io.pgsluice.cli.command;

import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.document.Starter;
import io.pgsluice.cli.pipeline.Access;
import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.plan.Checkup;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.sink.config.SinkConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "check",
    description = {
      "Tests both databases, and prints the SQL that mends them.",
      "The worker tests a file's. Those of --source-dsn and --target-dsn are tested from here, with"
          + " or without a file."
    },
    footer = {
      "  pgsluice check -f shop.yaml",
      "  pgsluice check --source-dsn SOURCE --target-dsn TARGET --layout mirror"
    })
final class CheckCommand implements Action {
  @Mixin private FileOptions files = new FileOptions();

  @Option(
      names = "--layout",
      paramLabel = "LAYOUT",
      description = "Without a file: warehouse, the default, or mirror.")
  private SinkConfig.Layout layout = SinkConfig.Layout.WAREHOUSE;

  @Option(
      names = "--script",
      description =
          "Prints only the script with which an administrator installs a mirror's capture.")
  private boolean script;

  @Mixin private WorkerOptions worker = new WorkerOptions();
  @Mixin private DsnOptions dsns = new DsnOptions();
  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    Access access = dsns.access(terminal);
    boolean bare = !files.any() && !access.given().isEmpty();
    List<Pipeline> pipelines =
        bare
            ? List.of(Starter.byDefault(layout))
            : files.pipelines(terminal).stream().map(Declared::pipeline).toList();
    List<Checkup> checkups = new ArrayList<>();
    for (Pipeline pipeline : pipelines) {
      for (Side side : Side.values()) {
        if (access.given().containsKey(side)) {
          checkups.add(Checkup.fromHere(access, pipeline, side));
        } else if (!bare) {
          checkups.add(Checkup.onWorker(worker.client(terminal), pipeline, side));
        }
      }
    }
    if (script) {
      List<String> scripts =
          checkups.stream().map(Checkup::script).filter(Objects::nonNull).toList();
      if (scripts.size() != 1) {
        throw Refusal.found(
            scripts.isEmpty()
                ? "The source needs no script"
                : "Several sources need a script. Take them one at a time");
      }
      terminal.out().print(scripts.get(0));
      return Exit.DONE;
    }
    output.show(terminal, checkups, () -> checkups.forEach(checkup -> checkup.print(terminal)));
    return Exit.unless(checkups.stream().allMatch(checkup -> checkup.problems().isEmpty()));
  }
}

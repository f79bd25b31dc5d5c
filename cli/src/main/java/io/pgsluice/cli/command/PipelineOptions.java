package io.pgsluice.cli.command;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.pipeline.Access;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.pipeline.Patience;
import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Progress;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Which running pipeline. Its settings are those that Connect has. */
final class PipelineOptions {
  @Parameters(
      arity = "0..1",
      paramLabel = "NAME",
      description = "The pipeline. With -f, the one of that file by default.")
  private Optional<String> name = Optional.empty();

  @Mixin private FileOptions files = new FileOptions();
  @Mixin private WorkerOptions worker = new WorkerOptions();
  @Mixin private DsnOptions dsns = new DsnOptions();

  private List<Declared> declared = List.of();

  /** If none is named, all of the cluster's. */
  List<Deployment> several(Terminal terminal) {
    List<String> names = names(terminal);
    ConnectClient connect = worker.client(terminal);
    return (names.isEmpty() ? Deployment.all(connect) : names)
        .stream().map(each -> new Deployment(connect, each)).toList();
  }

  Deployment one(Terminal terminal) {
    List<String> names = names(terminal);
    if (names.size() != 1) {
      throw Refusal.badInput(
          names.isEmpty()
              ? "Name the pipeline, or pass its file with -f. pgsluice status lists them"
              : "Name one of " + String.join(", ", names));
    }
    return new Deployment(worker.client(terminal), names.get(0));
  }

  /** Of those that {@link #one} has read. */
  Optional<Pipeline> inFiles(String wanted) {
    return declared.stream()
        .map(Declared::pipeline)
        .filter(pipeline -> pipeline.name().equals(wanted))
        .findAny();
  }

  Access access(Terminal terminal) {
    return dsns.access(terminal);
  }

  /** Its databases are opened as the work needs them, and closed after. */
  Exit with(Terminal terminal, Duration longestWait, Function<Progress, Exit> work) {
    Deployment deployment = one(terminal);
    try (Databases databases = new Databases(deployment.pipeline(), deployment, access(terminal))) {
      return work.apply(
          new Progress(deployment, databases, new Patience(longestWait), terminal::tell));
    }
  }

  /** For work that waits for nothing. */
  Exit with(Terminal terminal, Function<Progress, Exit> work) {
    return with(terminal, Duration.ZERO, work);
  }

  private List<String> names(Terminal terminal) {
    if (name.filter(typed -> !typed.strip().matches("[\\w.-]+") || typed.matches(".*\\.ya?ml"))
        .isPresent()) {
      throw Refusal.badInput(
          "That is no pipeline's name. A file goes after -f, and a DSN after --source-dsn or"
              + " --target-dsn");
    }
    declared = files.any() ? files.pipelines(terminal) : List.of();
    List<String> inFiles = declared.stream().map(one -> one.pipeline().name()).toList();
    name.map(String::strip)
        .filter(typed -> files.any() && !inFiles.contains(typed))
        .ifPresent(
            typed -> {
              throw Refusal.badInput(
                  "The files have no pipeline "
                      + typed
                      + ". Name one of "
                      + String.join(", ", inFiles));
            });
    return name.map(typed -> List.of(typed.strip())).orElse(inFiles);
  }
}

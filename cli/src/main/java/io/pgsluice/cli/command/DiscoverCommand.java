package io.pgsluice.cli.command;

import io.pgsluice.cli.document.Fields;
import io.pgsluice.cli.document.Starter;
import io.pgsluice.cli.document.Survey;
import io.pgsluice.cli.pipeline.Access;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.config.SinkConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "discover",
    description =
        "Lists a source's tables and how each can be read, or writes a pipeline file for them.",
    footer = {
      "  pgsluice discover --source-dsn postgres://me@db/shop --columns",
      "  pgsluice discover --source-dsn SOURCE --target-dsn TARGET --generate > shop.yaml"
    })
final class DiscoverCommand implements Action {
  @Mixin private DsnOptions dsns = new DsnOptions();
  @Mixin private FileOptions files = new FileOptions();

  @Option(names = "--columns", description = "Lists the columns too.")
  private boolean columns;

  @Option(
      names = "--generate",
      description = "Prints a pipeline file to start from. It takes both DSNs.")
  private boolean generate;

  @Option(
      names = "--all-databases",
      paramLabel = "FOLDER",
      description =
          "Writes such a file for each database of the source's cluster, into a database of the"
              + " same name.")
  private Optional<Path> folder = Optional.empty();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The pipeline's name. Default: the source database's.")
  private Optional<String> name = Optional.empty();

  @Option(
      names = "--layout",
      paramLabel = "LAYOUT",
      description = "warehouse, the default, or mirror.")
  private SinkConfig.Layout layout = SinkConfig.Layout.WAREHOUSE;

  @Option(
      names = "--secrets",
      paramLabel = "PROVIDER",
      description = "Where the worker finds the passwords: env, the default, or file:PATH.")
  private String provider = "env";

  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Exit run(Terminal terminal) {
    Access access = dsns.access(terminal);
    if (!generate && folder.isEmpty()) {
      List<Dsn> sources =
          files.any()
              ? files.pipelines(terminal).stream()
                  .map(one -> access.dsn(one.pipeline(), Side.SOURCE))
                  .toList()
              : List.of(access.givenDsn(Side.SOURCE));
      List<Survey> surveys = sources.stream().map(DiscoverCommand::survey).toList();
      output.show(
          terminal, surveys, () -> surveys.forEach(survey -> survey.print(terminal, columns)));
      return Exit.DONE;
    }
    if (!provider.matches("(?!file$)[\\w.-]+(:[^:}]+)?")) {
      throw Refusal.badInput(
          "--secrets takes env, or a provider and its path, as in file:/run/secrets/db.properties");
    }
    Dsn source = access.givenDsn(Side.SOURCE);
    Dsn target = access.givenDsn(Side.SINK);
    if (folder.isPresent()) {
      writeAll(terminal, source, target, folder.get());
    } else {
      Survey survey = survey(source);
      terminal
          .out()
          .print(
              starter(name.orElse(Starter.nameFor(survey.database())), source, target)
                  .text(survey));
    }
    List<String> references = starter("any", source, target).references();
    if (!references.isEmpty()) {
      terminal.tell(
          "No password is written. The worker, and this machine, must be able to resolve "
              + String.join(" and ", references));
    }
    return Exit.DONE;
  }

  private void writeAll(Terminal terminal, Dsn source, Dsn target, Path into) {
    Map<Path, String> texts = new TreeMap<>();
    try (Session session = Session.open(source)) {
      for (String database : Survey.databases(session)) {
        Survey survey = survey(source.withDatabase(database));
        Starter starter =
            starter(
                name.map(stem -> stem + "-").orElse("") + Starter.nameFor(database),
                source.withDatabase(database),
                target.withDatabase(database));
        if (survey.tables().isEmpty()) {
          terminal.tell("Passed over " + database + ", which has no table");
        } else {
          texts.put(into.resolve(starter.name() + ".yaml"), starter.text(survey));
        }
      }
    }
    texts.keySet().stream()
        .filter(Files::exists)
        .findAny()
        .ifPresent(
            file -> {
              throw Refusal.badInput(file + " exists, so nothing is written. Name another folder");
            });
    try {
      Files.createDirectories(into);
      for (Map.Entry<Path, String> file : texts.entrySet()) {
        Files.writeString(file.getKey(), file.getValue(), StandardOpenOption.CREATE_NEW);
      }
    } catch (IOException e) {
      throw Refusal.badInput("Cannot write into " + into + ". Name a folder that you may write to");
    }
    List<String> written = texts.keySet().stream().map(Path::toString).toList();
    output.show(terminal, written, () -> written.forEach(terminal::print));
  }

  private Starter starter(String pipeline, Dsn source, Dsn target) {
    try {
      return new Starter(
          Fields.NAMES.read(pipeline.toLowerCase(Locale.ROOT)),
          source,
          target,
          layout == SinkConfig.Layout.MIRROR,
          provider);
    } catch (IllegalArgumentException e) {
      throw Refusal.badInput("--name: " + e.getMessage());
    }
  }

  private static Survey survey(Dsn dsn) {
    try (Session session = Session.open(dsn)) {
      return Survey.of(session);
    }
  }
}

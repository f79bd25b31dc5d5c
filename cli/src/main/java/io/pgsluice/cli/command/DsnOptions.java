package io.pgsluice.cli.command;

import io.pgsluice.cli.pipeline.Access;
import io.pgsluice.cli.pipeline.Secrets;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Terminal;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** Other ways to the databases than the pipeline's own. */
final class DsnOptions {
  @Option(
      names = "--source-dsn",
      paramLabel = "DSN",
      description = "The source, as this machine reaches it.")
  private Optional<String> source = Optional.empty();

  @Option(
      names = "--target-dsn",
      paramLabel = "DSN",
      description = "The target, as this machine reaches it.")
  private Optional<String> target = Optional.empty();

  Access access(Terminal terminal) {
    Map<Side, String> given = new EnumMap<>(Side.class);
    source.ifPresent(dsn -> given.put(Side.SOURCE, dsn));
    target.ifPresent(dsn -> given.put(Side.SINK, dsn));
    return new Access(new Secrets(terminal.environment()), given);
  }
}

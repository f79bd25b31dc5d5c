package io.pgsluice.cli.command;

import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.cli.tail.Tail;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "tail",
    description = "Prints a pipeline's changes from Kafka, one JSON object a line.",
    footer = "  pgsluice tail shop --bootstrap-server kafka:9092 --stream orders | jq .after")
final class TailCommand implements Action {
  @Mixin private PipelineOptions pipeline = new PipelineOptions();
  @Mixin private StreamOptions streams = new StreamOptions();

  @Option(
      names = "--bootstrap-server",
      paramLabel = "HOST:PORT",
      description = "Default: that of --consumer-config, or localhost:9092.")
  private Optional<String> bootstrap = Optional.empty();

  @Option(
      names = "--consumer-config",
      paramLabel = "FILE",
      description = "Kafka client properties, as for TLS and SASL.")
  private Optional<Path> consumerConfig = Optional.empty();

  @Option(
      names = "--from-beginning",
      description = "Starts with the oldest records, and not from now.")
  private boolean fromBeginning;

  @Option(names = "--no-follow", description = "Prints all that the topics hold, and ends.")
  private boolean ends;

  @Option(names = "--limit", paramLabel = "N", description = "Ends after so many changes.")
  private long limit = Long.MAX_VALUE;

  @Override
  public Exit run(Terminal terminal) {
    if (limit < 1) {
      throw Refusal.badInput("--limit takes a number from 1 up");
    }
    Properties settings = new Properties();
    consumerConfig.ifPresent(
        file -> {
          try (Reader in = Files.newBufferedReader(file)) {
            settings.load(in);
          } catch (IOException | IllegalArgumentException e) {
            throw Refusal.badInput("Cannot read " + file + " as a properties file");
          }
        });
    settings.put(
        "bootstrap.servers",
        bootstrap.orElse(settings.getProperty("bootstrap.servers", "localhost:9092")));
    Deployment deployment = pipeline.one(terminal);
    String prefix =
        pipeline.inFiles(deployment.name()).orElseGet(deployment::pipeline).sourceConfig().prefix();
    new Tail(
            prefix,
            new Tail.Extent(streams.patterns(), fromBeginning || ends, !ends, limit),
            terminal)
        .run(settings);
    return Exit.DONE;
  }
}

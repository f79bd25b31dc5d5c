package io.pgsluice.cli.command;

import io.pgsluice.cli.cutover.WayBack;
import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.document.Rendering;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Terminal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "render",
    description = "Prints the connectors' configurations. It needs no server.",
    footer = {
      "  pgsluice render -f shop.yaml | jq .config",
      "  pgsluice render -f shop.yaml --strimzi my-connect | kubectl apply -f -"
    })
final class RenderCommand implements Action {
  @Mixin private FileOptions files = new FileOptions();

  @Option(
      names = "--strimzi",
      paramLabel = "CLUSTER",
      description =
          "KafkaConnector resources of this KafkaConnect, in place of requests for POST"
              + " /connectors.")
  private Optional<String> cluster = Optional.empty();

  @Option(names = "--reverse", description = "A mirror's way back, as cutover --reverse starts it.")
  private boolean reverse;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORM",
      description =
          "json prints one object a line. The default is indented JSON, or YAML for Strimzi.")
  private OutputOptions.Form form = OutputOptions.Form.TEXT;

  @Override
  public Exit run(Terminal terminal) {
    List<Declared> pipelines =
        files.pipelines(terminal).stream()
            .map(one -> reverse ? WayBack.of(one.pipeline()) : one)
            .toList();
    List<Map<String, Object>> rendered =
        pipelines.stream()
            .flatMap(
                one ->
                    Stream.of(Side.values())
                        .map(
                            side ->
                                cluster
                                    .map(name -> Rendering.strimzi(one, side, name))
                                    .orElseGet(() -> Rendering.request(one, side))))
            .toList();
    if (form == OutputOptions.Form.JSON) {
      rendered.forEach(terminal::json);
    } else {
      terminal
          .out()
          .print(cluster.isPresent() ? Rendering.yaml(rendered) : Rendering.json(rendered));
    }
    return Exit.DONE;
  }
}

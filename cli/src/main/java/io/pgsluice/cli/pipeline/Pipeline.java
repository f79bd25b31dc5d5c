package io.pgsluice.cli.pipeline;

import io.pgsluice.cli.report.Refusal;
import io.pgsluice.config.Problems;
import io.pgsluice.model.Digest;
import io.pgsluice.model.Json;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.SourceConfig;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The configurations of two connectors, with references to secrets unresolved. */
public record Pipeline(String name, Map<String, String> source, Map<String, String> sink) {
  public Pipeline {
    source = new TreeMap<>(source);
    sink = new TreeMap<>(sink);
  }

  public Map<String, String> config(Side side) {
    return side == Side.SOURCE ? source : sink;
  }

  public String connector(Side side) {
    return side.connectorOf(name);
  }

  public Pipeline with(Side side, Map<String, String> config) {
    return side == Side.SOURCE
        ? new Pipeline(name, config, sink)
        : new Pipeline(name, source, config);
  }

  /** A setting that is wrong, or a reference, reads as its default. */
  public SourceConfig sourceConfig() {
    return new SourceConfig(source, new Problems());
  }

  public SinkConfig sinkConfig() {
    return new SinkConfig(sink, new Problems());
  }

  /** Throws if the command line would misread it. */
  public Pipeline readable() {
    Stream.of(source, sink)
        .flatMap(config -> config.entrySet().stream())
        .filter(setting -> Secrets.hides(setting.getKey(), setting.getValue()))
        .findAny()
        .ifPresent(
            setting -> {
              throw Refusal.badInput(
                  setting.getKey()
                      + " of "
                      + name
                      + " is a reference, which only the worker resolves. Give the connector its"
                      + " value");
            });
    return this;
  }

  /** A hash of all but the {@link Requests}. */
  public String version() {
    Map<String, String> lasting = new TreeMap<>(source);
    lasting.keySet().removeIf(Requests::isOne);
    return Digest.of(Json.write(List.of(lasting, sink)), 12);
  }

  /** What a sink's {@code topics.regex} must be. */
  public static String topicsOf(String prefix) {
    return prefix.replace(".", "\\.") + "\\..*";
  }
}

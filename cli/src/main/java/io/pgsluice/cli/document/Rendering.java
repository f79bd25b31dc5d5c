package io.pgsluice.cli.document;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** A pipeline as the things that Connect's REST API and Strimzi take. */
public final class Rendering {
  private Rendering() {}

  /** The body of a {@code POST /connectors}. */
  public static Map<String, Object> request(Declared declared, Side side) {
    Map<String, Object> request =
        mapping(
            "name",
            declared.pipeline().connector(side),
            "config",
            declared.pipeline().config(side));
    if (declared.state() != State.RUNNING) {
      request.put("initial_state", declared.state().name());
    }
    return request;
  }

  /** A {@code KafkaConnector} of the {@code KafkaConnect} that is named {@code cluster}. */
  public static Map<String, Object> strimzi(Declared declared, Side side, String cluster) {
    Map<String, String> config = new TreeMap<>(declared.pipeline().config(side));
    String tasks = config.getOrDefault("tasks.max", "1");
    if (!tasks.matches("[1-9]\\d{0,8}")) {
      throw Refusal.badInput(
          "tasks.max of " + declared.pipeline().connector(side) + " must be a number from 1 up");
    }
    config.keySet().removeAll(List.of("name", "connector.class", "tasks.max"));
    return mapping(
        "apiVersion",
        "kafka.strimzi.io/v1",
        "kind",
        "KafkaConnector",
        "metadata",
        mapping(
            "name",
            declared.pipeline().connector(side),
            "labels",
            Map.of("strimzi.io/cluster", cluster),
            "annotations",
            Map.of("pgsluice.io/version", declared.pipeline().version())),
        "spec",
        mapping(
            "class",
            side.connectorClass(),
            "tasksMax",
            Integer.valueOf(tasks),
            "state",
            Words.of(declared.state()),
            "config",
            config));
  }

  public static String json(List<Map<String, Object>> documents) {
    ObjectMapper mapper = new ObjectMapper();
    return documents.stream()
        .map(document -> mapper.valueToTree(document).toPrettyString() + "\n")
        .collect(joining());
  }

  public static String yaml(List<Map<String, Object>> documents) {
    DumperOptions options = new DumperOptions();
    options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    options.setSplitLines(false);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    return documents.stream().map(new Yaml(options)::dump).collect(joining("---\n"));
  }

  /** Names and values by turns, whose order it keeps. */
  static Map<String, Object> mapping(Object... pairs) {
    Map<String, Object> mapping = new LinkedHashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      mapping.put((String) pairs[i], pairs[i + 1]);
    }
    return mapping;
  }
}

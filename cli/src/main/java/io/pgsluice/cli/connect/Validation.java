package io.pgsluice.cli.connect;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.connect.connector.Connector;

/**
 * What a connector says of a configuration.
 *
 * @param problems by setting
 * @param values of the settings, and of what it returns under a name that is no setting's
 */
public record Validation(Map<String, List<String>> problems, Map<String, String> values) {
  static Validation of(JsonNode reply) {
    Validation validation = new Validation(new TreeMap<>(), new TreeMap<>());
    for (JsonNode setting : reply.path("configs")) {
      JsonNode value = setting.path("value");
      validation.add(
          value.path("name").asText(),
          value.path("value").asText(""),
          value.path("errors").valueStream().map(JsonNode::asText).toList());
    }
    return validation;
  }

  /** From this machine, which takes resolved secrets. */
  public static Validation by(Connector connector, Map<String, String> config) {
    Validation validation = new Validation(new TreeMap<>(), new TreeMap<>());
    connector
        .validate(config)
        .configValues()
        .forEach(
            value ->
                validation.add(value.name(), String.valueOf(value.value()), value.errorMessages()));
    return validation;
  }

  /** Each begins with its setting. */
  public List<String> messages() {
    return problems.entrySet().stream()
        .flatMap(
            entry ->
                entry.getValue().stream()
                    .map(
                        text ->
                            text.startsWith(entry.getKey() + ": ")
                                ? text
                                : entry.getKey() + ": " + text))
        .toList();
  }

  /** What does not keep the connector from starting. */
  public List<String> warnings() {
    return remark("warnings").lines().toList();
  }

  /** Empty if there is none. */
  public String remark(String name) {
    return values.getOrDefault(name, "");
  }

  private void add(String name, String value, List<String> errors) {
    values.put(name, value);
    if (!errors.isEmpty()) {
      problems.computeIfAbsent(name, key -> new ArrayList<>()).addAll(errors);
    }
  }
}

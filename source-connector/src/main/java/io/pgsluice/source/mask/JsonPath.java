package io.pgsluice.source.mask;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pgsluice.config.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some places in a document, and their mask. */
record JsonPath(List<Step> steps, Rule rule) {
  /**
   * One level down.
   *
   * @param name of a member, or the index of an element; null for all
   * @param deep whether it is looked for at any depth
   */
  record Step(@Nullable String name, boolean element, boolean deep) {}

  private static final Pattern STEP =
      Pattern.compile(
          "\\G(?:(\\.\\.?)(?:\\*|([\\p{L}\\p{N}_$@-]++)|\"([^\"]*+)\")|\\[(?:\\*|(\\d{1,9}))])");

  static JsonPath parse(String text) {
    String form =
        "Write each path as $.contact.email = email, with [*] for elements, .. for any depth, and a"
            + " semicolon before the next";
    Setting.require(text.startsWith("$"), form);
    List<Step> steps = new ArrayList<>();
    Matcher step = STEP.matcher(text.substring(1));
    int end = 0;
    while (step.find()) {
      steps.add(
          new Step(
              Stream.of(step.group(2), step.group(3), step.group(4))
                  .filter(Objects::nonNull)
                  .findAny()
                  .orElse(null),
              step.group(1) == null,
              "..".equals(step.group(1))));
      end = step.end();
    }
    String rest = text.substring(1 + end).strip();
    Setting.require(!steps.isEmpty() && rest.startsWith("="), form);
    Rule rule = Rule.parse(rest.substring(1));
    Setting.require(
        !Set.of(Rule.Kind.NONE, Rule.Kind.TEMPLATE, Rule.Kind.JSON).contains(rule.kind()),
        "A path takes any mask but none, template and json");
    return new JsonPath(steps, rule);
  }

  JsonNode replace(JsonNode document, UnaryOperator<JsonNode> mask) {
    return replace(document, 0, mask);
  }

  /**
   * As in Postgres' lax paths, a member is also looked for in an array's elements, and what is no
   * array counts as one of itself.
   */
  private JsonNode replace(JsonNode node, int at, UnaryOperator<JsonNode> mask) {
    if (at == steps.size()) {
      return node.isNull() ? node : mask.apply(node);
    }
    Step step = steps.get(at);
    String name = step.name();
    if (node instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        if (!step.element() || name == null || Integer.parseInt(name) == i) {
          array.set(i, replace(array.get(i), step.element() ? at + 1 : at, mask));
        }
      }
    } else if (step.element()) {
      return name == null || Integer.parseInt(name) == 0 ? replace(node, at + 1, mask) : node;
    } else if (node instanceof ObjectNode object) {
      for (Map.Entry<String, JsonNode> member : object.properties()) {
        JsonNode value = member.getValue();
        if (name == null || name.equalsIgnoreCase(member.getKey())) {
          value = replace(value, at + 1, mask);
        }
        member.setValue(step.deep() ? replace(value, at, mask) : value);
      }
    }
    return node;
  }
}

package io.pgsluice.harness.reference;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pgsluice.cli.document.Field;
import io.pgsluice.cli.document.Fields;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Words;
import io.pgsluice.config.Setting;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.SourceConfig;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;

/** What is generated from the fields of pipeline files. */
final class PipelineReference {
  private PipelineReference() {}

  static String tables() {
    return "\n"
        + "## Pipeline files\n\n"
        + "The fields of [the CLI's documents](pipelines.md), with the setting that each"
        + " gives.\n"
        + Stream.of(Fields.Kind.values())
            .map(
                kind ->
                    table(
                        kind.typed(),
                        kind.fields().stream()
                            .filter(field -> field.path().startsWith("spec."))
                            .toList()))
            .collect(joining())
        + table("A stream", Fields.OF_STREAM);
  }

  static ObjectNode schema() {
    ObjectNode file =
        JsonNodeFactory.instance
            .objectNode()
            .put("$schema", "http://json-schema.org/draft-07/schema#")
            .put("title", "A document of a pgsluice pipeline file")
            .put("type", "object");
    file.putArray("required").add("kind");
    ArrayNode kinds = file.putObject("properties").putObject("kind").putArray("enum");
    ArrayNode cases = file.putArray("allOf");
    for (Fields.Kind kind : Fields.Kind.values()) {
      kinds.add(kind.typed());
      ObjectNode one = cases.addObject();
      one.putObject("if").putObject("properties").putObject("kind").put("const", kind.typed());
      one.set("then", mapping(kind.fields()));
    }
    return file;
  }

  private static String table(String title, List<Field> fields) {
    return "\n### "
        + title
        + "\n\n| Field | Meaning |\n|---|---|\n"
        + fields.stream()
            .map(
                field ->
                    "| `"
                        + field.path()
                        + "` | "
                        + (field.required() ? "Required. " : "")
                        + meaning(field)
                        + " |\n")
            .collect(joining());
  }

  private static String meaning(Field field) {
    Side side = field.side();
    Setting<?> setting = field.setting();
    if (side != null && field.form() != Field.Form.SETTINGS) {
      return "The " + Words.of(side) + "'s `" + setting.name() + "`.";
    }
    return setting.documentation()
        + (setting.choices().isEmpty() || "".equals(setting.fallback())
            ? ""
            : " One of `"
                + String.join("`, `", setting.choices())
                + "`; by default "
                + (field.path().equals("require")
                    ? "the pipeline's."
                    : "`" + setting.fallback() + "`."));
  }

  private static ObjectNode mapping(List<Field> fields) {
    ObjectNode root = closed(JsonNodeFactory.instance.objectNode());
    for (Field field : fields) {
      ObjectNode within = root;
      for (String name : field.path().split("\\.", -1)) {
        ArrayNode required = closed(within).withArrayProperty("required");
        if (field.required()
            && required.valueStream().noneMatch(known -> known.asText().equals(name))) {
          required.add(name);
        }
        within = within.withObjectProperty("properties").withObjectProperty(name);
      }
      within.setAll(value(field));
    }
    return root;
  }

  private static ObjectNode closed(ObjectNode mapping) {
    return mapping.put("type", "object").put("additionalProperties", false);
  }

  private static ObjectNode value(Field field) {
    ObjectNode value = Reference.property(field.setting());
    switch (field.form()) {
      case TEXT -> {
        // YAML reads 0 and 100 as numbers.
        if (field.setting().type() == ConfigDef.Type.STRING
            && field.setting().choices().isEmpty()) {
          value.withArrayProperty("type").add("integer");
        }
      }
      case NAMES -> value.withArrayProperty("type").add("array");
      case SETTINGS -> {
        ObjectNode settings = value.put("type", "object").putObject("properties");
        (field.side() == Side.SOURCE ? SourceConfig.ALL : SinkConfig.ALL)
            .stream()
                .filter(setting -> setting.scope().ofConnector())
                .forEach(
                    setting ->
                        settings
                            .putObject(setting.name())
                            .put("description", setting.documentation()));
      }
      case MASKS ->
          value.put("type", "object").putObject("additionalProperties").put("type", "string");
      case STREAMS ->
          value
              .put("type", "array")
              .putObject("items")
              .putArray("anyOf")
              .add(mapping(Fields.OF_STREAM))
              .addObject()
              .put("type", "string");
    }
    return value;
  }
}

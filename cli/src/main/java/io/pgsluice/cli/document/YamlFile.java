package io.pgsluice.cli.document;

import io.pgsluice.cli.report.Refusal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Parses one file. No message quotes it, since it may hold a password by mistake. */
final class YamlFile {
  private static final int MOST_BYTES = 1 << 20;
  private static final int MOST_EXPANDED = 4 << 20;

  /** What a value costs besides its text, so that aliases of empty ones count too. */
  private static final int VALUE_SIZE = 8;

  private static final int MOST_DEPTH = 30;

  private final String name;
  private final Mistakes mistakes;
  private int expanded;

  YamlFile(String name, Mistakes mistakes) {
    this.name = name;
    this.mistakes = mistakes;
  }

  /** Its documents, less the empty ones; nothing if it is not YAML. */
  Optional<List<Value>> read(InputStream in) {
    byte[] bytes;
    try {
      bytes = in.readNBytes(MOST_BYTES + 1);
    } catch (IOException e) {
      throw Refusal.badInput("Cannot read " + name + ": " + e.getMessage());
    }
    if (bytes.length > MOST_BYTES) {
      throw Refusal.badInput(name + " is larger than 1 MiB. Split it, and pass -f for each part");
    }
    LoaderOptions options = new LoaderOptions();
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    options.setNestingDepthLimit(MOST_DEPTH);
    List<Value> documents = new ArrayList<>();
    try {
      for (Node node :
          new Yaml(options).composeAll(new UnicodeReader(new ByteArrayInputStream(bytes)))) {
        documents.add(value(node, 0));
      }
    } catch (MarkedYAMLException e) {
      mistakes.add(place(e.getProblemMark()), "This is not valid YAML: " + explain(e));
      return Optional.empty();
    } catch (YAMLException e) {
      mistakes.add(
          new Place(name, 1),
          String.valueOf(e.getMessage()).startsWith("Nesting")
              ? "It nests deeper than " + MOST_DEPTH + " levels, which no pipeline does"
              : "It has bytes that are not text. Save it as UTF-8");
      return Optional.empty();
    }
    documents.removeIf(Value::absent);
    return Optional.of(documents);
  }

  private String explain(MarkedYAMLException failure) {
    String problem = String.valueOf(failure.getProblem());
    if (problem.contains("\\t")) {
      return "it has a tab. Indent with spaces";
    }
    String context =
        failure.getContextMark() == null
            ? ""
            : " " + failure.getContext() + " from line " + place(failure.getContextMark()).line();
    return (context + problem).matches(".*(alias|anchor|tag|escape).*")
        ? "put single quotes around a value that starts with * & or !, or has a backslash"
        : problem
            + context
            + ". Check the indentation, and put quotes around a value that has any of : # { [";
  }

  private Value value(Node node, int depth) {
    Place place = place(node.getStartMark());
    expanded += VALUE_SIZE + (node instanceof ScalarNode scalar ? scalar.getValue().length() : 0);
    if (expanded > MOST_EXPANDED || depth > MOST_DEPTH) {
      throw Refusal.badInput(
          place + ": Its aliases expand to more than 4 MiB, or without end. Use fewer");
    }
    if (!node.getTag().startsWith(Tag.PREFIX)) {
      mistakes.add(place, "Put single quotes around a value that starts with !");
    }
    if (node instanceof ScalarNode scalar) {
      return new Value.Scalar(place, Tag.NULL.equals(node.getTag()) ? "" : scalar.getValue());
    }
    if (node instanceof SequenceNode sequence) {
      return new Value.Items(
          place, sequence.getValue().stream().map(item -> value(item, depth + 1)).toList());
    }
    Map<String, Value.Entry> entries = new LinkedHashMap<>();
    List<Value> merged = new ArrayList<>();
    for (NodeTuple pair : ((MappingNode) node).getValue()) {
      Value key = value(pair.getKeyNode(), depth + 1);
      Value value = value(pair.getValueNode(), depth + 1);
      if (Tag.MERGE.equals(pair.getKeyNode().getTag())) {
        merged.addAll(value instanceof Value.Items several ? several.items() : List.of(value));
      } else if (!(key instanceof Value.Scalar scalar)) {
        mistakes.add(key.place(), "A field's name must be plain text");
      } else if (entries.put(scalar.text(), new Value.Entry(key.place(), scalar.text(), value))
          != null) {
        mistakes.add(
            key.place(),
            scalar.text()
                + " is given twice. Remove one, or put a line with --- between two documents");
      }
    }
    for (Value other : merged) {
      if (other instanceof Value.Entries more) {
        more.entries().forEach(entry -> entries.putIfAbsent(entry.key(), entry));
      } else {
        mistakes.add(other.place(), "<< takes a mapping");
      }
    }
    return new Value.Entries(place, List.copyOf(entries.values()));
  }

  private Place place(Mark mark) {
    return new Place(name, mark.getLine() + 1);
  }
}

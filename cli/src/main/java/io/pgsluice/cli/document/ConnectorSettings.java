package io.pgsluice.cli.document;

import static java.util.Objects.requireNonNull;

import io.pgsluice.cli.pipeline.Secrets;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Words;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.MaskSettings;
import io.pgsluice.source.config.SourceConfig;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.yaml.snakeyaml.Yaml;

/**
 * One connector's configuration as it is put together, with the line that each setting came from.
 */
final class ConnectorSettings {
  /** {@code label} is the name that it was typed under. */
  private record Origin(Filled document, Place place, String label) {}

  private final Side side;
  private final Mistakes mistakes;
  private final Map<String, String> config = new TreeMap<>();
  private final Map<String, Origin> origins = new HashMap<>();

  /** Starts from a shipped example, less what is particular to its shop. */
  ConnectorSettings(Side side, List<String> examples, Mistakes mistakes) {
    this.side = side;
    this.mistakes = mistakes;
    examples.forEach(this::takeExample);
    config.keySet().removeAll(List.of(Settings.DSN.name(), Settings.PASSWORD.name()));
  }

  Map<String, String> config() {
    return config;
  }

  boolean given(String key) {
    return origins.containsKey(key);
  }

  void byDefault(String key, String value) {
    if (!given(key)) {
      config.put(key, value);
    }
  }

  /** {@code prefix} is for a stream's fields. A later document wins over an earlier one. */
  void take(Filled document, String prefix) {
    document
        .values()
        .forEach(
            (field, value) -> {
              if (field.side() != side) {
                return;
              }
              if (value instanceof Value.Entries settings) {
                settings
                    .entries()
                    .forEach(
                        entry ->
                            passThrough(
                                document,
                                field.form() != Field.Form.MASKS
                                    ? entry
                                    : new Value.Entry(
                                        entry.place(),
                                        field.setting().name()
                                            + prefix.substring(prefix.indexOf('.'))
                                            + entry.key().strip(),
                                        entry.value())));
              } else {
                String text = document.text(field);
                put(
                    prefix + field.setting().name(),
                    field.setting().choices().isEmpty() || Secrets.refers(text)
                        ? text
                        : text.toLowerCase(Locale.ROOT),
                    new Origin(document, value.place(), field.path()));
              }
            });
  }

  void put(String key, String value, Filled document, Field field) {
    put(key, value, new Origin(document, document.place(field), field.path()));
  }

  /**
   * Lets the connector judge all that takes no server. What a reference stands for is known only to
   * the worker.
   */
  void check(Place fallback) {
    Problems problems = new Problems();
    BiConsumer<Map<String, String>, Problems> judge =
        side == Side.SOURCE ? SourceConfig::new : SinkConfig::new;
    judge.accept(config, problems);
    problems
        .bySetting()
        .forEach(
            (key, texts) -> {
              Origin origin = origins.get(key);
              String value = config.getOrDefault(key, "");
              boolean reportedMissing = key.equals(Settings.DSN.name()) && value.isEmpty();
              if (reportedMissing || (Secrets.refers(value) && !problems.isUnknown(key))) {
                return;
              }
              texts.forEach(
                  text ->
                      mistakes.add(
                          origin == null ? fallback : origin.place(),
                          (origin == null ? key : origin.label()) + ": " + text));
            });
    origins.forEach(
        (key, origin) -> {
          if (Secrets.hides(key, config.getOrDefault(key, ""))) {
            mistakes.add(
                origin.place(),
                origin.label()
                    + ": Write its value. Only secrets, a dsn and Connect's own settings take a"
                    + " reference");
          }
          if (Secrets.exposes(key, config.getOrDefault(key, ""))
              && !(problems.bySetting().containsKey(key)
                  && !Secrets.refers(config.getOrDefault(key, "")))) {
            mistakes.add(
                origin.place(),
                origin.label()
                    + ": "
                    + (key.equals(Settings.DSN.name())
                        ? "Write a DSN with no password in it, and give password a reference"
                        : "A secret must be a reference")
                    + ", such as ${env:DB_PASSWORD} or ${file:/run/secrets/db.properties:password},"
                    + " so that neither this file nor Connect stores it");
          }
        });
  }

  private void passThrough(Filled document, Value.Entry entry) {
    String key = entry.key().strip();
    Origin origin = new Origin(document, entry.place(), Filled.quotable(key));
    Optional<String> value = Filled.joined(entry.value());
    if (value.isEmpty()) {
      mistakes.add(
          entry.place(),
          origin.label()
              + ": It takes one value. Write a setting's whole name on one line, with its dots");
    } else if (key.equals("name") || key.equals("connector.class")) {
      mistakes.add(entry.place(), key + " follows from the pipeline. Remove it");
    } else if (value.get().isEmpty() && !key.equals(origin.label())) {
      mistakes.add(
          entry.place(),
          origin.label() + " has no value. Write name: value, with a space after the colon");
    } else {
      put(key, value.get(), origin);
    }
  }

  private void put(String key, String value, Origin origin) {
    Origin earlier = origins.put(key, origin);
    if (earlier != null
        && (earlier.document().equals(origin.document())
            || (key.startsWith("table.") && !key.equals(origin.label())))) {
      mistakes.add(
          origin.place(),
          origin.label()
              + " sets "
              + key
              + ", as "
              + earlier.label()
              + " does at "
              + earlier.place()
              + ". Remove one");
    }
    // YAML reads the mask null as no value, which must not take the mask away.
    config.compute(
        key,
        (same, before) ->
            value.isEmpty() && !key.startsWith(MaskSettings.MASK.name() + ".") ? null : value);
  }

  private void takeExample(String example) {
    try (InputStream in =
        requireNonNull(
            ConnectorSettings.class.getResourceAsStream(
                example + "/" + Words.of(side) + ".json"))) {
      // JSON is YAML, and that parser is loaded already.
      Map<String, Map<String, String>> file = new Yaml().load(in);
      Map<String, String> settings = requireNonNull(file.get("config"));
      // The first example says which tables are taken.
      Optional.ofNullable(config.get(SourceConfig.TABLES.name()))
          .ifPresent(tables -> settings.put(SourceConfig.TABLES.name(), tables));
      config.putAll(settings);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package io.pgsluice.config;

import static java.util.stream.Collectors.joining;

import io.pgsluice.failure.SluiceException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.config.types.Password;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Everything that is wrong with a configuration, each problem on the setting that it concerns. */
public final class Problems {
  private static final Logger LOG = LoggerFactory.getLogger(Problems.class);

  private final Map<String, List<String>> bySetting = new LinkedHashMap<>();
  private final Map<String, String> remarks = new LinkedHashMap<>();
  private final Set<String> unknown = new HashSet<>();

  public void add(Setting<?> setting, String problem) {
    add(setting.name(), problem);
  }

  public void add(String setting, String problem) {
    bySetting.computeIfAbsent(setting, name -> new ArrayList<>()).add(problem);
  }

  /** The name is wrong, whatever the value. */
  void addUnknown(String name, String problem) {
    unknown.add(name);
    add(name, problem);
  }

  public boolean isUnknown(String name) {
    return unknown.contains(name);
  }

  /** Something that the user should know, and that must not keep the connector from starting. */
  public void warn(String warning) {
    LOG.warn("{}", warning);
    attach("warnings", warning);
  }

  /**
   * Connect's validation has errors only, so any other text goes as the value of an entry of its
   * own.
   */
  public void attach(String entry, String text) {
    remarks.merge(entry, text, (earlier, later) -> earlier + "\n" + later);
  }

  public boolean concerns(Setting<?> setting) {
    return bySetting.containsKey(setting.name());
  }

  public Map<String, List<String>> bySetting() {
    return Collections.unmodifiableMap(bySetting);
  }

  public void throwIfAny() {
    if (!bySetting.isEmpty()) {
      throw SluiceException.fatal(
          bySetting.entrySet().stream()
              .map(entry -> entry.getKey() + ": " + String.join("\n", entry.getValue()))
              .collect(joining("\n")));
    }
  }

  /** Connect's validation reply. Secrets and the values of unknown settings are left out of it. */
  public Config toConfig(ConfigDef definition, Map<String, String> typed) {
    Set<String> names = new LinkedHashSet<>(definition.names());
    names.addAll(bySetting.keySet());
    List<ConfigValue> values = new ArrayList<>();
    for (String name : names) {
      ConfigDef.ConfigKey key = definition.configKeys().get(name);
      Object value = null;
      if (key != null) {
        String text = typed.get(name);
        value =
            text == null
                ? (key.hasDefault() ? key.defaultValue : null)
                : key.type == ConfigDef.Type.PASSWORD ? new Password(text) : text;
      }
      // Connect's refusal lists messages alone, so each one names its setting.
      List<String> messages = new ArrayList<>();
      bySetting
          .getOrDefault(name, List.of())
          .forEach(problem -> messages.add(name + ": " + problem));
      values.add(new ConfigValue(name, value, List.of(), messages));
    }
    remarks.forEach(
        (entry, text) -> values.add(new ConfigValue(entry, text, List.of(), List.of())));
    return new Config(values);
  }
}

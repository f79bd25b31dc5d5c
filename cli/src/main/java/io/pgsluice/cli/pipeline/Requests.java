package io.pgsluice.cli.pipeline;

import static java.util.Objects.requireNonNull;

import io.pgsluice.config.Problems;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The source's settings that ask for something to happen once: a read or a sync. They only ever
 * rise, so a file that lacks them, or has older ones, does not take them back.
 */
public final class Requests {
  private static final Setting<Integer> GENERATION = SourceConfig.READ_GENERATION;

  private Requests() {}

  public static boolean isOne(String key) {
    return sets(key, GENERATION) || sets(key, SyncSettings.AT);
  }

  /** The wanted settings, with the later of the two for each request. */
  public static Map<String, String> carried(Map<String, String> live, Map<String, String> wanted) {
    Map<String, String> merged = new TreeMap<>(wanted);
    Settings before = sharedOf(live);
    Settings after = sharedOf(wanted);
    live.forEach(
        (key, value) -> {
          if (isOne(key) && !Secrets.refers(value)) {
            merged.merge(
                key,
                value,
                (own, running) -> height(key, own) > height(key, running) ? own : running);
          }
        });
    // A table's own request hides those for many tables, so it rises with them.
    for (Settings.ForTables request : settingsOf(live).overrides()) {
      if (isOne(request.key()) && !wanted.containsKey(request.key())) {
        request
            .tables()
            .named()
            .flatMap(
                table ->
                    risen(request, requireNonNull(live.get(request.key())), table, before, after))
            .ifPresent(value -> merged.put(request.key(), value));
      }
    }
    return merged;
  }

  private static Optional<String> risen(
      Settings.ForTables request, String value, TableName table, Settings before, Settings after) {
    if (request.value() instanceof Integer own) {
      int asked = after.get(GENERATION, table);
      return asked > before.get(GENERATION, table)
          ? Optional.of(Integer.toString(Math.max(asked, own + 1)))
          : Optional.empty();
    }
    return after
        .get(SyncSettings.AT, table)
        .filter(asked -> asked.toEpochMilli() > height(request.key(), value))
        .map(Instant::toString);
  }

  /** Without the requests for single tables. */
  private static Settings sharedOf(Map<String, String> config) {
    Map<String, String> shared = new TreeMap<>(config);
    settingsOf(config).overrides().stream()
        .filter(override -> !override.tables().wildcard())
        .map(Settings.ForTables::key)
        .forEach(shared::remove);
    return settingsOf(shared);
  }

  private static Settings settingsOf(Map<String, String> config) {
    return new Settings(SourceConfig.ALL, config, new Problems());
  }

  static Map<String, String> reading(Pipeline pipeline, List<TableName> tables) {
    Settings settings = pipeline.sourceConfig().settings();
    Map<String, String> config = new TreeMap<>(pipeline.source());
    tables.forEach(
        table ->
            config.put(
                key(settings, GENERATION, table),
                Integer.toString(settings.get(GENERATION, table) + 1)));
    return config;
  }

  /** Earlier requests are dropped, so that they do not pile up. */
  static Map<String, String> syncingAll(Pipeline pipeline, Instant at) {
    Map<String, String> config = new TreeMap<>(pipeline.source());
    config.keySet().removeIf(key -> sets(key, SyncSettings.AT));
    config.put(SyncSettings.AT.name(), at.toString());
    return config;
  }

  static Map<String, String> setting(
      Pipeline pipeline, List<TableName> tables, Setting<?> setting, String value) {
    Settings settings = pipeline.sourceConfig().settings();
    Map<String, String> config = new TreeMap<>(pipeline.source());
    tables.forEach(table -> config.put(key(settings, setting, table), value));
    return config;
  }

  /** A table that is to flow again loses its own setting, unless another would pause it then. */
  static Map<String, String> unpausing(Pipeline pipeline, List<TableName> tables) {
    Settings settings = pipeline.sourceConfig().settings();
    Map<String, String> config = new TreeMap<>(pipeline.source());
    tables.forEach(table -> config.remove(key(settings, SyncSettings.PAUSED, table)));
    Pipeline without = pipeline.with(Side.SOURCE, config);
    Settings left = without.sourceConfig().settings();
    return setting(
        without,
        tables.stream().filter(table -> left.get(SyncSettings.PAUSED, table)).toList(),
        SyncSettings.PAUSED,
        "false");
  }

  /** The table's own, in whatever spelling it has been set. */
  private static String key(Settings settings, Setting<?> setting, TableName table) {
    return settings
        .override(setting, table)
        .filter(override -> !override.tables().wildcard())
        .map(Settings.ForTables::key)
        .orElse("table." + table + "." + setting.name());
  }

  private static boolean sets(String key, Setting<?> setting) {
    return key.equals(setting.name())
        || (key.startsWith("table.") && key.endsWith("." + setting.name()));
  }

  private static long height(String key, String value) {
    return sets(key, GENERATION)
        ? GENERATION.read(value)
        : SyncSettings.AT.read(value).map(Instant::toEpochMilli).orElse(0L);
  }
}

package io.pgsluice.cli.cutover;

import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.document.Guarantee;
import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.CaptureSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The pipeline that keeps the old primary current after a cutover. */
public final class WayBack {
  private static final List<String> KEPT =
      Stream.of(
              SourceConfig.TABLES,
              SourceConfig.TABLES_EXCLUDE,
              SourceConfig.RECORD_FORMAT,
              SourceConfig.KEYLESS_TABLES,
              SinkConfig.LAYOUT,
              Settings.RETRY_TIMEOUT,
              Settings.NETWORK_TIMEOUT)
          .map(Setting::name)
          .toList();

  private WayBack() {}

  /** Both ends have the same tables and rows, so it has no first read and carries no DDL. */
  public static Declared of(Pipeline forward) {
    SourceConfig config = forward.sourceConfig();
    if (!forward.sinkConfig().mirrors()) {
      throw Refusal.badInput(
          "Only a mirror has a way back, and " + forward.name() + " is a warehouse");
    }
    if (config.masks().any()
        || Stream.of(SyncSettings.FILTER, SyncSettings.COLUMNS_EXCLUDE)
            .anyMatch(setting -> !config.settings().changed(setting).isEmpty())) {
      throw Refusal.badInput(
          forward.name()
              + " leaves out rows or columns, which a way back could overwrite. Cut over without"
              + " --reverse");
    }
    String name = forward.name() + "-back";
    Map<String, String> source = turned(forward, Side.SOURCE, name);
    source.put(SourceConfig.TOPIC_PREFIX.name(), name);
    source.put(SyncSettings.READ_FIRST.name(), "false");
    config
        .settings()
        .get(CaptureSettings.SCHEMA_ONLY)
        .forEach(
            empty ->
                source.merge(
                    SourceConfig.TABLES_EXCLUDE.name(),
                    empty.toString(),
                    (some, more) -> some + ", " + more));
    Map<String, String> sink = turned(forward, Side.SINK, name);
    sink.remove("topics");
    sink.put("topics.regex", Pipeline.topicsOf(name));
    return new Declared(
        new Pipeline(name, source, sink), State.RUNNING, Guarantee.EXACTLY_ONCE, List.of());
  }

  private static Map<String, String> turned(Pipeline forward, Side side, String name) {
    Map<String, String> config = new TreeMap<>(forward.config(side));
    config.keySet().removeIf(key -> !KEPT.contains(key) && !key.matches(Settings.CONNECT_SETTINGS));
    for (String key : List.of(Settings.DSN.name(), Settings.PASSWORD.name())) {
      Optional.ofNullable(forward.config(side.other()).get(key))
          .ifPresent(value -> config.put(key, value));
    }
    config.put("name", side.connectorOf(name));
    return config;
  }
}

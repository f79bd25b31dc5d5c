package io.pgsluice.sink.config;

import io.pgsluice.config.Problems;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.model.TableName;
import io.pgsluice.wire.ControlRecords;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** The sink's settings. */
public final class SinkConfig {
  /** What the target's tables look like. */
  public enum Layout {
    WAREHOUSE
  }

  /** How changes reach a table. */
  public enum WriteMode {
    MERGE
  }

  /** How the source's names become the target's. */
  public enum Naming {
    NORMALIZED,
    SOURCE
  }

  /** What a delete does to its row. */
  public enum Deletes {
    SOFT,
    HARD
  }

  private static final Setting.Scope PER_TABLE = Setting.Scope.CONNECTOR_OR_TABLE;

  public static final Setting<String> TARGET_SCHEMA =
      Setting.identifier(
              "target.schema",
              "The schema that tables go to, exactly as written. Defaults to each table's schema at"
                  + " the source.")
          .in(PER_TABLE);
  public static final Setting<String> TARGET_TABLE =
      Setting.identifier("target.table", "One table's name on the target, exactly as written.")
          .in(Setting.Scope.TABLE);
  public static final Setting<Naming> NAMING =
      Setting.choice(
              "naming",
              Naming.NORMALIZED,
              "`normalized` names are lower case, with `_` for anything outside `a-z 0-9 _`."
                  + " `source` keeps them as they are.")
          .in(PER_TABLE);
  public static final Setting<Deletes> DELETES =
      Setting.choice(
              "deletes",
              Deletes.SOFT,
              "A `soft` delete keeps the row and sets `_sluice_deleted`. A `hard` one removes it.")
          .in(PER_TABLE);
  public static final Setting<Duration> COMMIT_INTERVAL =
      Setting.duration(
          "commit.interval",
          "200ms",
          "The least time from the start of one epoch to the next. Under a backlog an epoch takes"
              + " all that is staged.");
  public static final Setting<Long> COMMIT_MAX_BYTES =
      Setting.size(
          "commit.max.bytes",
          "256MiB",
          "An epoch takes no further batch past this size. A source transaction is never split.");

  public static final List<Setting<?>> ALL =
      List.of(
          Settings.DSN,
          Settings.PASSWORD,
          Setting.choice(
              "target.layout",
              Layout.WAREHOUSE,
              "`warehouse` tables are created by the sink, with its bookkeeping columns."),
          TARGET_SCHEMA,
          TARGET_TABLE,
          NAMING,
          DELETES,
          Setting.choice("write.mode", WriteMode.MERGE, "`merge` keeps each key's latest version."),
          COMMIT_INTERVAL,
          COMMIT_MAX_BYTES,
          Settings.RETRY_TIMEOUT,
          Settings.NETWORK_TIMEOUT);

  private final Settings settings;
  private final Predicate<String> subscription;

  public SinkConfig(Map<String, String> typed, Problems problems) {
    settings = new Settings(ALL, typed, problems);
    subscription = subscription(settings, problems);
    for (Settings.ForTables override : settings.overrides()) {
      if (override.setting().equals(TARGET_TABLE) && override.tables().wildcard()) {
        problems.add(
            override.key(),
            "Tables are never merged, so it takes one table's name and no wildcard");
      }
    }
  }

  public Settings settings() {
    return settings;
  }

  /** The connector's name, under which the target keeps its positions. */
  public String name() {
    return settings.connect("name");
  }

  public boolean subscribes(String topic) {
    return subscription.test(topic);
  }

  /** Tolerance alone would drop a rejected row, so without a topic for it the task still fails. */
  public boolean keepsDeadLetters() {
    return settings.connect("errors.tolerance").equalsIgnoreCase("all")
        && !settings.connect("errors.deadletterqueue.topic.name").isEmpty();
  }

  public boolean softDeletes(TableName source) {
    return settings.get(DELETES, source) == Deletes.SOFT;
  }

  private static Predicate<String> subscription(Settings settings, Problems problems) {
    if (settings.connect("topics").isEmpty()) {
      try {
        return Pattern.compile(settings.connect("topics.regex")).asMatchPredicate();
      } catch (PatternSyntaxException reportedByConnect) {
        return topic -> false;
      }
    }
    Set<String> topics =
        Set.copyOf(
            Arrays.stream(settings.connect("topics").split(",")).map(String::strip).toList());
    if (topics.stream().noneMatch(topic -> ControlRecords.prefix(topic).isPresent())) {
      problems.add(
          "topics", "It lacks the source's control topic. Add " + ControlRecords.topic("<prefix>"));
    }
    return topics::contains;
  }
}

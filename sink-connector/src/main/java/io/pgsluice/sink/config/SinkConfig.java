package io.pgsluice.sink.config;

import io.pgsluice.config.ColumnPattern;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.model.TableName;
import io.pgsluice.wire.ControlRecords;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sink's settings. */
public final class SinkConfig {
  /** What the target's tables look like. */
  public enum Layout {
    WAREHOUSE,
    MIRROR
  }

  /** How changes reach a table. */
  public enum WriteMode {
    MERGE,
    APPEND,
    OVERWRITE
  }

  /** What one transaction on the target takes in. */
  public enum CommitScope {
    PIPELINE,
    STREAM
  }

  /** What becomes of U+0000, which Postgres cannot store. */
  public enum NulCharacters {
    REFUSE,
    STRIP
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

  /** Which of the source's table changes the target follows unasked. */
  public enum SchemaPolicy {
    ALLOW_ALL,
    ALLOW_COLUMNS,
    BLOCK,
    IGNORE_NEW
  }

  /** Whether the sink changes a column's type unasked. */
  public enum TypeChanges {
    ALLOW,
    REFUSE
  }

  /** What a held cell shows. */
  public enum HeldCells {
    NULL,
    LAST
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
  public static final Setting<Optional<WriteMode>> WRITE_MODE =
      Setting.choice(
              "write.mode",
              WriteMode.MERGE,
              "`merge` keeps each key's latest version, `append` adds a row for each change, and"
                  + " `overwrite` keeps only the last refresh. Defaults to `overwrite` for a full"
                  + " refresh, `merge` for CDC and whatever has a key, and else `append`.")
          .optional()
          .in(PER_TABLE);
  public static final Setting<List<ColumnPattern>> KEY =
      Setting.columns(
              "key",
              "For topics that pgsluice did not write: the fields that identify a row. Defaults to"
                  + " those of the record's key.")
          .checked(fields -> fields.stream().noneMatch(ColumnPattern::wildcard), "Name each field")
          .in(PER_TABLE);
  public static final Setting<NulCharacters> NUL_CHARACTERS =
      Setting.choice(
              "nul.characters",
              NulCharacters.REFUSE,
              "For topics that pgsluice did not write: `refuse` a record that holds U+0000, which"
                  + " Postgres cannot store, or `strip` that character.")
          .in(PER_TABLE);
  public static final Setting<String> PLACEHOLDER =
      Setting.text(
          "unavailable.value.placeholder",
          "__debezium_unavailable_value",
          text -> text,
          "What Debezium's source sends for an unchanged TOAST value. It is never written.");
  public static final Setting<SchemaPolicy> SCHEMA_POLICY =
      Setting.choice(
              "schema.policy",
              SchemaPolicy.ALLOW_ALL,
              "`allow_all` follows every table change. `allow_columns` holds a type change that is"
                  + " no widening, `block` holds every change, and `ignore_new` is `allow_columns`"
                  + " with new columns left out.")
          .in(PER_TABLE);
  public static final Setting<TypeChanges> TYPE_CHANGES =
      Setting.choice(
              "type.changes",
              TypeChanges.ALLOW,
              "`refuse` holds every type change, a widening too, and gives the statement that makes"
                  + " it.")
          .in(PER_TABLE);
  public static final Setting<HeldCells> HELD_CELLS =
      Setting.choice(
              "held.cells", HeldCells.NULL, "What a held cell shows: `null`, or its `last` value.")
          .in(PER_TABLE);
  public static final Setting<String> HELD_VALUE =
      Setting.text(
              "held.value",
              "",
              text -> text,
              "What a held cell shows in place of null, in each column whose type takes this"
                  + " value.")
          .checked(text -> text.indexOf(0) < 0, "Postgres cannot store U+0000")
          .in(PER_TABLE);
  public static final Setting<List<List<ColumnPattern>>> HELD_GROUPS =
      Setting.text(
              "held.groups",
              "",
              ColumnPattern::parseGroups,
              "Columns that are held together, as in `amount, currency; lat, lon`: holding one"
                  + " holds the rest.")
          .in(PER_TABLE);
  public static final Setting<CommitScope> COMMIT_SCOPE =
      Setting.choice(
          "commit.scope",
          CommitScope.PIPELINE,
          "`pipeline` commits all tables together. `stream` commits each on its own, so a locked"
              + " table holds up no other, and readers can see part of a transaction that spans"
              + " tables.");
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

  public static final Setting<Layout> LAYOUT =
      Setting.choice(
          "target.layout",
          Layout.WAREHOUSE,
          "`warehouse` tables are created by the sink, with its bookkeeping columns. A `mirror` has"
              + " the source's own objects.");

  static final List<Setting<?>> OF_WAREHOUSE =
      List.of(
          TARGET_SCHEMA,
          TARGET_TABLE,
          WRITE_MODE,
          KEY,
          NUL_CHARACTERS,
          PLACEHOLDER,
          SCHEMA_POLICY,
          TYPE_CHANGES,
          HELD_CELLS,
          HELD_VALUE,
          HELD_GROUPS,
          COMMIT_SCOPE);

  public static final List<Setting<?>> ALL =
      Stream.concat(
              Stream.<Setting<?>>of(
                  Settings.DSN,
                  Settings.PASSWORD,
                  LAYOUT,
                  TARGET_SCHEMA,
                  TARGET_TABLE,
                  NAMING,
                  DELETES,
                  WRITE_MODE,
                  KEY,
                  NUL_CHARACTERS,
                  PLACEHOLDER,
                  SCHEMA_POLICY,
                  TYPE_CHANGES,
                  HELD_CELLS,
                  HELD_VALUE,
                  HELD_GROUPS,
                  COMMIT_SCOPE,
                  COMMIT_INTERVAL,
                  COMMIT_MAX_BYTES,
                  Settings.RETRY_TIMEOUT,
                  Settings.NETWORK_TIMEOUT),
              MirrorSettings.ALL.stream())
          .toList();

  private final Settings settings;
  private final Predicate<String> subscription;

  public SinkConfig(Map<String, String> typed, Problems problems) {
    settings = new Settings(ALL, typed, problems);
    subscription = subscription(settings);
    mirror().check(mirrors(), problems);
    if (mirrors() && keepsDeadLetters()) {
      problems.add(
          "errors.tolerance", "A mirror drops no row: a table that refuses one waits. Use none");
    }
    for (Settings.ForTables override : settings.overrides()) {
      if (override.setting().equals(TARGET_TABLE) && override.tables().wildcard()) {
        problems.add(
            override.key(),
            "Tables are never merged, so it takes one table's name and no wildcard");
      }
    }
    if (settings.get(HELD_CELLS) == HeldCells.LAST && !settings.get(HELD_VALUE).isEmpty()) {
      problems.add(
          HELD_VALUE, "With held.cells=last a held cell keeps its value. Remove one of the two");
    }
    Set<String> topics = listedTopics(settings);
    if (!topics.isEmpty()
        && topics.stream().noneMatch(topic -> ControlRecords.prefix(topic).isPresent())) {
      // A transform can rename a topic.
      if (settings.connect("transforms").isEmpty()) {
        settings.overrides().stream()
            .filter(
                override ->
                    topics.stream()
                        .map(SinkConfig::foreignTable)
                        .noneMatch(override.tables()::matches))
            .forEach(
                override ->
                    problems.add(
                        override.key(),
                        "It names none of topics. Write table.\"<topic>\"."
                            + override.setting().name()
                            + ", or add the control topic of pgsluice's source"));
      }
      for (String topic : topics) {
        TableName table = foreignTable(topic);
        if (settings.get(WRITE_MODE, table).equals(Optional.of(WriteMode.OVERWRITE))) {
          problems.add(
              settings.keyOf(WRITE_MODE, table),
              "Only a full refresh by pgsluice's source can overwrite, and topics lists no control"
                  + " topic. Add "
                  + ControlRecords.topic("<prefix>")
                  + ", or use merge or append for "
                  + topic);
        }
      }
    }
  }

  /** The name by which settings know a topic that pgsluice did not write. */
  public static TableName foreignTable(String topic) {
    return new TableName("public", topic);
  }

  public Settings settings() {
    return settings;
  }

  public boolean mirrors() {
    return settings.get(LAYOUT) == Layout.MIRROR;
  }

  public MirrorSettings mirror() {
    return new MirrorSettings(settings);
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

  public boolean asksToAppend(TableName table) {
    return settings.get(WRITE_MODE, table).equals(Optional.of(WriteMode.APPEND));
  }

  public boolean commitsEachTable() {
    return settings.get(COMMIT_SCOPE) == CommitScope.STREAM;
  }

  private static Set<String> listedTopics(Settings settings) {
    return Arrays.stream(settings.connect("topics").split(","))
        .map(String::strip)
        .filter(topic -> !topic.isEmpty())
        .collect(Collectors.toSet());
  }

  private static Predicate<String> subscription(Settings settings) {
    if (settings.connect("topics").isEmpty()) {
      try {
        return Pattern.compile(settings.connect("topics.regex")).asMatchPredicate();
      } catch (PatternSyntaxException reportedByConnect) {
        return topic -> false;
      }
    }
    return listedTopics(settings)::contains;
  }
}

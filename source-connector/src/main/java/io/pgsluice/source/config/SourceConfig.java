package io.pgsluice.source.config;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.catalog.Description;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.config.TablePattern;
import io.pgsluice.model.Digest;
import io.pgsluice.model.TableName;
import io.pgsluice.wire.ControlRecords;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The source's settings. */
public final class SourceConfig {

  /** How rows are laid out in records. */
  public enum RecordFormat {
    ROW,
    PACKED
  }

  /** What becomes of a table with no usable replica identity. */
  public enum KeylessTables {
    REFUSE,
    SET_FULL
  }

  /** What plain consumers get for a value that the log left out. */
  public enum UnchangedValues {
    FETCH,
    OMIT
  }

  /** How plain consumers learn of a table change that has no row event. */
  public enum SchemaChanges {
    DESCRIBE,
    RESEND
  }

  /** How a table's records spread over its topic. */
  public enum PartitionBy {
    KEY,
    TABLE
  }

  private static final String PREFIX_PATTERN = "[A-Za-z0-9._-]{1,100}";
  private static final String PREFIX_RULE = "Use at most 100 of the characters A-Z a-z 0-9 . _ -";
  private static final Setting.Scope PER_TABLE = Setting.Scope.CONNECTOR_OR_TABLE;

  public static final Setting<List<TablePattern>> TABLES =
      Setting.text(
          "tables",
          "public.*",
          TablePattern::parseList,
          "The tables to replicate: names or wildcards, separated by commas.");
  public static final Setting<List<TablePattern>> TABLES_EXCLUDE =
      Setting.text(
          "tables.exclude",
          "",
          TablePattern::parseList,
          "Tables to leave out although `tables` matches them.");
  public static final Setting<String> TOPIC_PREFIX =
      Setting.text(
          "topic.prefix",
          "",
          text -> checked(text, PREFIX_PATTERN, PREFIX_RULE),
          "Rows go to `<prefix>.<schema>.<table>` and barriers to `<prefix>.control`. Defaults to"
              + " the connector's name.");
  public static final Setting<String> SLOT =
      Setting.text(
          "slot",
          "",
          text ->
              checked(
                  text.toLowerCase(Locale.ROOT),
                  "[a-z0-9_]{1,63}",
                  "Use at most 63 of the characters a-z 0-9 _"),
          "The replication slot, created if it is missing. Defaults to `pgsluice_` and the"
              + " prefix.");
  public static final Setting<String> PUBLICATION =
      Setting.identifier(
          "publication",
          "The publication, created if it is missing. Defaults to `pgsluice_` and the prefix.");
  public static final Setting<Integer> CHUNK_ROWS =
      Setting.integer(
              "chunk.rows",
              10_000,
              1,
              1_000_000,
              "The most rows that one query of a read takes. Wide rows make chunks smaller.")
          .in(PER_TABLE);
  public static final Setting<Integer> MAX_CONNECTIONS =
      Setting.integer(
          "max.connections",
          4,
          1,
          64,
          "How many connections read tables at once. The log, the catalog, fetched values, the"
              + " watch over long queries and the start of a keyless read take one more each.");
  public static final Setting<KeylessTables> KEYLESS_TABLES =
      Setting.choice(
              "keyless.tables",
              KeylessTables.REFUSE,
              "`refuse` a table with no usable replica identity, or `set_full` to let the source"
                  + " run `REPLICA IDENTITY FULL` on it.")
          .in(PER_TABLE);
  public static final Setting<UnchangedValues> UNCHANGED_VALUES =
      Setting.choice(
              "unchanged.values",
              UnchangedValues.FETCH,
              "`fetch` the TOAST values that an update left out of the log, or `omit` them where"
                  + " only pgsluice's sink reads.")
          .in(PER_TABLE);
  public static final Setting<RecordFormat> RECORD_FORMAT =
      Setting.choice(
          "record.format",
          RecordFormat.ROW,
          "`row` writes one record for each change, which any consumer can read. `packed` writes"
              + " many to a record, for pgsluice's sink alone.");
  public static final Setting<PartitionBy> PARTITION_BY =
      Setting.choice(
              "partition.by",
              PartitionBy.KEY,
              "Spread a table's records by `key`, or keep each `table` in order on one partition.")
          .in(PER_TABLE);
  public static final Setting<SchemaChanges> SCHEMA_CHANGES =
      Setting.choice(
              "schema.changes",
              SchemaChanges.DESCRIBE,
              "`describe` a change of columns or partitions on the control topic, or also `resend`"
                  + " all rows, for consumers of the row topics alone.")
          .in(PER_TABLE);
  public static final Setting<Integer> READ_GENERATION =
      Setting.integer(
              "read.generation",
              0,
              0,
              Integer.MAX_VALUE,
              "Raise it to read again, usually for one table. The target keeps its rows until the"
                  + " read is complete.")
          .in(PER_TABLE);

  public static final Setting<Long> WAL_WARNING_SIZE =
      Setting.size(
          "wal.warning.size",
          "8GiB",
          "Warn when the slot retains more WAL than this. Where the server sets"
              + " `max_slot_wal_keep_size`, the warning comes at three quarters of that instead.");

  public static final List<Setting<?>> ALL =
      Stream.concat(
              Stream.<Setting<?>>of(
                  Settings.DSN,
                  Settings.PASSWORD,
                  TABLES,
                  TABLES_EXCLUDE,
                  TOPIC_PREFIX,
                  SyncSettings.SYNC,
                  SyncSettings.READ_FIRST,
                  SyncSettings.CURSOR,
                  SyncSettings.LOOKBACK,
                  SyncSettings.KEY,
                  SyncSettings.EVERY,
                  SyncSettings.CRON,
                  SyncSettings.JITTER,
                  SyncSettings.AT,
                  SyncSettings.PAUSED,
                  SyncSettings.COLUMNS_EXCLUDE,
                  SyncSettings.FILTER,
                  SyncSettings.DECIMALS,
                  SLOT,
                  PUBLICATION,
                  CHUNK_ROWS,
                  MAX_CONNECTIONS,
                  KEYLESS_TABLES,
                  UNCHANGED_VALUES,
                  RECORD_FORMAT,
                  PARTITION_BY,
                  SCHEMA_CHANGES,
                  READ_GENERATION,
                  WAL_WARNING_SIZE,
                  Settings.RETRY_TIMEOUT,
                  Settings.NETWORK_TIMEOUT),
              Stream.concat(CaptureSettings.ALL.stream(), MaskSettings.ALL.stream()))
          .toList();

  private final Settings settings;
  private final String prefix;

  public SourceConfig(Map<String, String> typed, Problems problems) {
    settings = new Settings(ALL, typed, problems);
    prefix = or(settings.get(TOPIC_PREFIX), settings.connect("name"));
    if (!prefix.matches(PREFIX_PATTERN) && !problems.concerns(TOPIC_PREFIX)) {
      problems.add(
          TOPIC_PREFIX,
          "Set it, since the connector's name is no valid topic name. " + PREFIX_RULE);
    }
    if (typed.containsKey(TABLES.name())
        && (settings.connect(TABLES.name()).isEmpty() || settings.get(TABLES).isEmpty())) {
      problems.add(
          TABLES, "It is empty. Name the tables, or write public.* for all of that schema");
    }
    SyncSettings.check(settings, problems);
    capture().check(problems);
    masks().check(problems);
    ConnectChecks.check(settings, ControlRecords.topic(prefix), problems);
    if (packs()) {
      ConnectChecks.checkForFrames(settings, problems);
    }
  }

  public Settings settings() {
    return settings;
  }

  public CaptureSettings capture() {
    return new CaptureSettings(settings);
  }

  public MaskSettings masks() {
    return new MaskSettings(settings);
  }

  public String prefix() {
    return prefix;
  }

  public String slot() {
    return or(settings.get(SLOT), defaultName());
  }

  public String publication() {
    return or(settings.get(PUBLICATION), defaultName());
  }

  /**
   * The application name of its replication connection, by which validation tells it from another
   * connector's.
   */
  public String streamName() {
    return "pgsluice " + Digest.of(settings.connect("name"), 8);
  }

  /** A wildcard finds only tables. Without the log, a name also finds a view or a partition. */
  public boolean selects(Catalog.Listed listed) {
    TableName name = listed.name();
    if (name.equals(Description.TABLE)) {
      return capture().any();
    }
    return (!followsLog(name) || listed.replicable())
        && !capture().schemaOnly(name)
        && settings.get(TABLES).stream()
            .anyMatch(pattern -> pattern.matches(name) && (listed.table() || !pattern.wildcard()))
        && settings.get(TABLES_EXCLUDE).stream().noneMatch(pattern -> pattern.matches(name));
  }

  /**
   * Whether a table's changes are sent just as the log has them, so that they need no look at the
   * table.
   */
  public boolean sendsPlainly(TableName table) {
    return followsLog(table)
        && !masks().any()
        && selects(new Catalog.Listed(0, table, true, true))
        && settings.get(SyncSettings.READ_FIRST, table)
        && !settings.get(SyncSettings.PAUSED, table)
        && Stream.of(SyncSettings.FILTER, SyncSettings.COLUMNS_EXCLUDE)
            .allMatch(setting -> settings.override(setting, table).isEmpty());
  }

  public boolean resends(TableName table) {
    return settings.get(SCHEMA_CHANGES, table) == SchemaChanges.RESEND;
  }

  /** Whether it needs a slot. */
  public boolean followsLog() {
    return settings.anywhere(SyncSettings.SYNC, SyncSettings.Mode.CDC);
  }

  public boolean followsLog(TableName table) {
    return settings.get(SyncSettings.SYNC, table) == SyncSettings.Mode.CDC;
  }

  public boolean packs() {
    return settings.get(RECORD_FORMAT) == RecordFormat.PACKED;
  }

  /** Whether plain consumers are to get the values that the log leaves out. */
  public boolean fetchesUnchanged(TableName table) {
    return !packs() && settings.get(UNCHANGED_VALUES, table) == UnchangedValues.FETCH;
  }

  public boolean setsFull(TableName table) {
    return settings.get(KEYLESS_TABLES, table) == KeylessTables.SET_FULL;
  }

  /** A prefix that has to be altered gets a hash, so that no two share a slot. */
  private String defaultName() {
    if (prefix.matches("[a-z0-9_]{1,54}")) {
      return "pgsluice_" + prefix;
    }
    String plain = prefix.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    return "pgsluice_"
        + plain.substring(0, Math.min(plain.length(), 45))
        + "_"
        + Digest.of(prefix, 8);
  }

  private static String or(String value, String fallback) {
    return value.isEmpty() ? fallback : value;
  }

  private static String checked(String text, String pattern, String remedy) {
    Setting.require(text.isEmpty() || text.matches(pattern), remedy);
    return text;
  }
}

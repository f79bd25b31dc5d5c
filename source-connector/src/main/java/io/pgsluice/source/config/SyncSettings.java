package io.pgsluice.source.config;

import static java.util.stream.Collectors.joining;

import io.pgsluice.config.ColumnPattern;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.model.Decimals;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The settings that say how a table is read, and what of it. */
public final class SyncSettings {
  /** How a table is followed. */
  public enum Mode {
    CDC,
    INCREMENTAL,
    FULL_REFRESH;

    /** Those of {@link #MODAL} that apply to it. */
    public List<Setting<?>> settings() {
      return switch (this) {
        case CDC -> List.of(READ_FIRST);
        case INCREMENTAL -> List.of(CURSOR, LOOKBACK, KEY, EVERY, CRON, JITTER, AT);
        case FULL_REFRESH -> List.of(KEY, EVERY, CRON, JITTER, AT);
      };
    }

    public String typed() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * How far below the last cursor value a sync starts: in milliseconds if {@code timed}, else in
   * the cursor's own unit.
   */
  public record Lookback(long amount, boolean timed) {}

  private static final Setting.Scope PER_TABLE = Setting.Scope.CONNECTOR_OR_TABLE;
  private static final String TIME_FORM =
      "Write a date, a time and its offset, as in 2030-01-31T06:00:00Z";
  private static final Setting<Duration> DURATION = Setting.duration("", "0", "");

  public static final Setting<Mode> SYNC =
      Setting.choice(
              "sync",
              Mode.CDC,
              "`cdc` reads a table once and then follows the log. `incremental` reads the rows that"
                  + " are new by `cursor`, and `full_refresh` all of them.")
          .in(PER_TABLE);
  public static final Setting<Boolean> READ_FIRST =
      Setting.flag(
              "read.first",
              true,
              "With `false`, `cdc` sends a table's changes without first reading its rows.")
          .in(PER_TABLE);
  public static final Setting<List<ColumnPattern>> CURSOR =
      Setting.columns(
              "cursor",
              "For `incremental`: a column that rises with each write. An integer, numeric, date,"
                  + " timestamp or text.")
          .checked(
              columns -> columns.size() <= 1 && columns.stream().noneMatch(ColumnPattern::wildcard),
              "Name one column")
          .in(PER_TABLE);
  public static final Setting<Lookback> LOOKBACK =
      Setting.text(
              "cursor.lookback",
              "0",
              text ->
                  text.matches("\\d{1,18}")
                      ? new Lookback(Long.parseLong(text), false)
                      : new Lookback(DURATION.parser().apply(text).toMillis(), true),
              "How far a row's cursor can lie behind those of rows written before it: a duration"
                  + " for dates and timestamps, a whole number for numbers.")
          .in(PER_TABLE);
  public static final Setting<List<ColumnPattern>> KEY =
      Setting.columns(
              "key",
              "For `incremental` and `full_refresh`: columns that are unique together and never"
                  + " null, such as a view's key.")
          .checked(
              columns -> columns.stream().noneMatch(ColumnPattern::wildcard), "Name each column")
          .in(Setting.Scope.TABLE);
  public static final Setting<Optional<Duration>> EVERY =
      Setting.duration(
              "schedule.every",
              "1h",
              "The time from the start of one sync to the next. With no schedule a table is synced"
                  + " once.")
          .checked(every -> every.toSeconds() >= 1, "Use at least 1s")
          .optional()
          .in(PER_TABLE);
  public static final Setting<Optional<Cron>> CRON =
      Setting.text(
              "schedule.cron",
              "",
              Cron::parse,
              "When syncs start, as five cron fields, in UTC or after `CRON_TZ=<zone>`.")
          .optional()
          .in(PER_TABLE);
  public static final Setting<Duration> JITTER =
      Setting.duration(
              "schedule.jitter", "0", "Delays each scheduled sync by a random time up to this.")
          .in(PER_TABLE);
  public static final Setting<Optional<Instant>> AT =
      Setting.text(
              "sync.at",
              "",
              SyncSettings::time,
              "Starts a sync at this time, as in `2030-01-31T06:00:00Z`, unless one has started"
                  + " since.")
          .optional()
          .in(PER_TABLE);
  public static final Setting<Boolean> PAUSED =
      Setting.flag(
              "paused",
              false,
              "Sends nothing, usually of one table, and holds no WAL for it. A table that misses a"
                  + " change is read again afterwards.")
          .in(PER_TABLE);
  public static final Setting<List<ColumnPattern>> COLUMNS_EXCLUDE =
      Setting.columns(
              "columns.exclude",
              "Columns that never reach Kafka, even once they are renamed: names or wildcards.")
          .in(Setting.Scope.TABLE);
  public static final Setting<String> FILTER =
      Setting.text(
              "filter",
              "",
              text -> text,
              "An SQL condition on the table's columns. Only the rows that meet it are sent.")
          .checked(
              sql -> !sql.contains(";") && sql.indexOf(0) < 0,
              "Write one condition, with no semicolon. Inside a string, use chr(59)")
          .in(Setting.Scope.TABLE);
  public static final Setting<Decimals> DECIMALS =
      Setting.choice(
              "decimals",
              Decimals.DECIMAL,
              "How row records show `numeric` columns: as a `decimal` where they have a scale, as a"
                  + " `string`, or as a `float64`. The sink gets the exact value either way.")
          .in(PER_TABLE);

  /** The settings that apply to some modes only. */
  public static final List<Setting<?>> MODAL =
      Stream.of(Mode.values())
          .<Setting<?>>flatMap(mode -> mode.settings().stream())
          .distinct()
          .toList();

  private SyncSettings() {}

  /** Refuses the combinations that make no sense, as far as that takes no look at the tables. */
  static void check(Settings settings, Problems problems) {
    if (settings.get(EVERY).isPresent() && settings.get(CRON).isPresent()) {
      problems.add(CRON, "Set either it or schedule.every");
    }
    MODAL.forEach(setting -> refuseUnused(setting, settings, problems));
    if (!settings.get(JITTER).isZero()
        && Stream.of(EVERY, CRON).allMatch(schedule -> settings.changed(schedule).isEmpty())) {
      problems.add(JITTER, "It needs schedule.every or schedule.cron");
    }
  }

  /** One that names its table is judged with that table. */
  private static void refuseUnused(Setting<?> setting, Settings settings, Problems problems) {
    List<Mode> modes =
        Stream.of(Mode.values()).filter(mode -> mode.settings().contains(setting)).toList();
    if (modes.stream().noneMatch(mode -> settings.anywhere(SYNC, mode))) {
      settings.changed(setting).stream()
          .filter(
              key ->
                  settings.overrides().stream()
                      .noneMatch(
                          override -> override.key().equals(key) && !override.tables().wildcard()))
          .forEach(
              key ->
                  problems.add(
                      key,
                      "It applies where sync is "
                          + modes.stream().map(Mode::typed).collect(joining(" or "))
                          + ". Set that, or remove it"));
    }
  }

  private static Instant time(String text) {
    Setting.require(text.matches("\\d{4}-.*"), TIME_FORM);
    try {
      return OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(TIME_FORM, e);
    }
  }
}

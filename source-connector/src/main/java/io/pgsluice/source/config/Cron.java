package io.pgsluice.source.config;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.pgsluice.config.Setting;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The times of a cron expression. */
public final class Cron {
  private static final Pattern ZONED = Pattern.compile("(?is)(?:CRON_)?TZ\\s*=\\s*(\\S+)\\s+(.*)");
  private static final Map<String, String> NICKNAMES =
      Map.of(
          "@HOURLY",
          "0 * * * *",
          "@DAILY",
          "0 0 * * *",
          "@MIDNIGHT",
          "0 0 * * *",
          "@WEEKLY",
          "0 0 * * 0",
          "@MONTHLY",
          "0 0 1 * *",
          "@YEARLY",
          "0 0 1 1 *");
  private static final String FORM =
      "Write the minute, hour, day of the month, month and day of the week, as in 30 2 * * MON-FRI";

  private final ExecutionTime times;
  private final ZoneId zone;

  private Cron(ExecutionTime times, ZoneId zone) {
    this.times = times;
    this.zone = zone;
  }

  /** Throws {@link IllegalArgumentException} with what is wrong. */
  static Cron parse(String text) {
    Matcher zoned = ZONED.matcher(text);
    Cron cron =
        zoned.matches()
            ? new Cron(times(zoned.group(2)), zone(zoned.group(1)))
            : new Cron(times(text), ZoneOffset.UTC);
    Setting.require(cron.after(0) < Long.MAX_VALUE, "It names a day that never comes");
    return cron;
  }

  public long after(long millis) {
    // The library keeps the fraction of a second that it is given.
    ZonedDateTime from = Instant.ofEpochSecond(millis / 1000).atZone(zone);
    return times
        .nextExecution(from)
        .map(next -> next.toInstant().toEpochMilli())
        .orElse(Long.MAX_VALUE);
  }

  private static ExecutionTime times(String typed) {
    String fields = typed.toUpperCase(Locale.ROOT);
    try {
      return ExecutionTime.forCron(
          new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX))
              .parse(NICKNAMES.getOrDefault(fields, fields)));
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(FORM + ". " + e.getMessage());
    }
  }

  private static ZoneId zone(String name) {
    return ZoneId.getAvailableZoneIds().stream()
        .filter(name::equalsIgnoreCase)
        .findAny()
        .map(ZoneId::of)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "There is no time zone " + name + ". Use a name such as Europe/Berlin"));
  }
}

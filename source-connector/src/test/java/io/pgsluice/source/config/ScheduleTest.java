package io.pgsluice.source.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.config.Problems;
import io.pgsluice.model.TableName;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
  private static final long NOON = Instant.parse("2030-03-29T12:00:00.250Z").toEpochMilli();

  @Test
  void missedSyncsRunOnceAndALateStartShiftsNoLaterOne() {
    Schedule schedule = schedule("t", Map.of("schedule.every", "10s"));
    assertThat(schedule.dueAfter(NOON)).isEqualTo(NOON + 10_000);
    assertThat(schedule.dueAfter(schedule.slotAt(NOON + 10_700, NOON))).isEqualTo(NOON + 20_000);
    assertThat(schedule.dueAfter(schedule.slotAt(NOON + 95_000, NOON))).isEqualTo(NOON + 100_000);
    assertThat(schedule("t", Map.of()).dueAfter(NOON)).isEqualTo(Schedule.NEVER);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 2 * * *                          | 2030-03-30T02:30:00Z
          * * * * *                           | 2030-03-29T12:01:00Z
          0  12 * * mon-fri                   | 2030-04-01T12:00:00Z
          0 0 1 * 6                           | 2030-03-30T00:00:00Z
          @Daily                              | 2030-03-30T00:00:00Z
          CRON_TZ=Europe/Berlin 0 9 * * *     | 2030-03-30T08:00:00Z
          cron_tz = europe/berlin 0 9 * * SUN | 2030-03-31T07:00:00Z
          """)
  void cronIsInUtcUnlessItNamesAZone(String cron, Instant next) {
    assertThat(Instant.ofEpochMilli(schedule("t", Map.of("schedule.cron", cron)).dueAfter(NOON)))
        .isEqualTo(next);
  }

  @Test
  void jitterIsBoundedRepeatableAndDiffersBetweenTables() {
    Map<String, String> settings = Map.of("schedule.every", "1h", "schedule.jitter", "1m");
    List<Long> delays =
        Stream.of("a", "b", "c", "a")
            .map(table -> schedule(table, settings).dueAfter(NOON) - NOON - 3_600_000)
            .toList();
    assertThat(delays).allMatch(delay -> delay >= 0 && delay < 60_000).endsWith(delays.get(0));
    assertThat(delays.subList(0, 3)).doesNotHaveDuplicates();
  }

  @Test
  void tablesOwnScheduleWinsOverTheConnectorsOfEitherKind() {
    assertThat(
            schedule("t", Map.of("schedule.cron", "@yearly", "table.t.schedule.every", "1s"))
                .dueAfter(NOON))
        .isEqualTo(NOON + 1000);
    assertThat(
            schedule("t", Map.of("schedule.every", "1s", "table.t.schedule.cron", "* * * * *"))
                .dueAfter(NOON))
        .isEqualTo(NOON + 59_750);
  }

  private static Schedule schedule(String table, Map<String, String> typed) {
    Map<String, String> settings = new HashMap<>(typed);
    settings.putAll(Map.of("name", "p", "dsn", "host=h", "sync", "full_refresh"));
    Problems problems = new Problems();
    SourceConfig config = new SourceConfig(settings, problems);
    problems.throwIfAny();
    return Schedule.of(config.settings(), new TableName("public", table));
  }
}

package io.pgsluice.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.model.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SettingsTest {
  private static final Setting<Duration> EVERY =
      Setting.duration("every", "1s", "").in(Setting.Scope.CONNECTOR_OR_TABLE);
  private static final Setting<Long> MOST = Setting.size("most.bytes", "1KiB", "");

  @Test
  void readsValuesAsPeopleTypeThem() {
    Settings settings =
        settings(
            Map.of(
                "every",
                " 90 S\r\n",
                "most.bytes",
                "64mib",
                "table.sales.*.every",
                "2m",
                "table.Sales.\"a.b\".every",
                "0",
                "tasks.max",
                "3"));
    assertThat(settings.get(MOST)).isEqualTo(64L << 20);
    assertThat(settings.get(EVERY, new TableName("public", "x"))).hasSeconds(90);
    assertThat(settings.get(EVERY, new TableName("sales", "x"))).hasMinutes(2);
    assertThat(settings.get(EVERY, new TableName("sales", "a.b"))).isZero();
  }

  @Test
  void narrowerWildcardWins() {
    Settings settings =
        settings(
            Map.of(
                "table.*.*.every", "1s",
                "table.public.*.every", "2s",
                "table.a*.every", "3s",
                "table.audit_*.every", "4s"));
    assertThat(settings.get(EVERY, new TableName("sales", "audit_log"))).hasSeconds(1);
    assertThat(settings.get(EVERY, new TableName("public", "orders"))).hasSeconds(2);
    assertThat(settings.get(EVERY, new TableName("public", "accounts"))).hasSeconds(3);
    assertThat(settings.get(EVERY, new TableName("public", "audit_log"))).hasSeconds(4);
  }

  @Test
  void namesEveryProblem() {
    assertThatThrownBy(
            () ->
                settings(
                    Map.of(
                        "every",
                        "5",
                        "Most.Byte",
                        "1",
                        "table.a.b.most.bytes",
                        "1",
                        "table.a.b.c.every",
                        "1s")))
        .hasMessageContainingAll(
            "every: Use a whole number and one of ms",
            "Did you mean most.bytes?",
            "table.a.b.most.bytes: There is no such setting",
            "'a.b.c' is not a table");
  }

  @Test
  void tableListsTakeCommasLineEndsAndQuotes() {
    List<TablePattern> patterns =
        TablePattern.parseList(" Orders ,\r\n sales . item_* \n \"a,b\".\"Q\"\"*\",");
    assertThat(
            Stream.of(
                    "public orders",
                    "public ORDERS",
                    "other orders",
                    "sales item_1",
                    "sales items",
                    "a,b Q\"*",
                    "a,b q\"*",
                    "a,b Q\"x")
                .filter(
                    name ->
                        patterns.stream()
                            .anyMatch(
                                pattern ->
                                    pattern.matches(
                                        new TableName(
                                            name.substring(0, name.indexOf(' ')),
                                            name.substring(name.indexOf(' ') + 1))))))
        .containsExactly("public orders", "sales item_1", "a,b Q\"*");
  }

  private static Settings settings(Map<String, String> typed) {
    Problems problems = new Problems();
    Settings settings = new Settings(List.of(EVERY, MOST), typed, problems);
    problems.throwIfAny();
    return settings;
  }
}

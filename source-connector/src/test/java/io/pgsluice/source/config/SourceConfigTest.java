package io.pgsluice.source.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.config.Problems;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceConfigTest {
  @Test
  void noTwoPrefixesShareASlot() {
    assertThat(
            Stream.of("a_b", "a-b", "a.b", "A_b", "x".repeat(60) + "1", "x".repeat(60) + "2")
                .map(prefix -> new SourceConfig(Map.of("name", prefix), new Problems()).slot()))
        .doesNotHaveDuplicates()
        .allMatch(slot -> slot.matches("pgsluice_[a-z0-9_]{1,54}"))
        .contains("pgsluice_a_b");
  }

  @ParameterizedTest
  @CsvSource({
    "errors.tolerance, ALL",
    "transaction.boundary, interval",
    "producer.override.acks, 0",
    "producer.override.max.in.flight.requests.per.connection, 5",
    "topic.creation.default.cleanup.policy, compact"
  })
  void refusesConnectSettingsThatBreakTheProtocol(String name, String value) {
    Problems problems = new Problems();
    assertThat(
            new SourceConfig(Map.of("name", "p", "dsn", "host=h", name, value), problems).prefix())
        .isEqualTo("p");
    assertThatThrownBy(problems::throwIfAny).hasMessageStartingWith(name + ": ");
  }
}

package io.pgsluice.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ScopeTest {
  private static List<Scope.Bound> range(String low, String high) {
    return List.of(new Scope.Bound(1, low, high, false, null, false));
  }

  @Test
  void joinsOnlyRangesThatTouch() {
    assertThat(
            Scope.of(
                    List.of(
                        range("2", "3"),
                        range("7", null),
                        range(null, "2"),
                        range("5", "7"),
                        range("5", "6")),
                    false)
                .terms())
        .containsExactlyInAnyOrder(range(null, "3"), range("5", null), range("5", "6"));
  }
}

package io.pgsluice.cli.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class RequestsTest {
  private static final String ORDERS = "table.public.orders.read.generation";

  @Test
  void tablesOwnGenerationRisesOnceWithThatOfAll() {
    Map<String, String> file = Map.of("table.public.*.read.generation", "1");
    Map<String, String> applied = Requests.carried(Map.of(ORDERS, "1"), file);
    assertThat(applied).containsEntry(ORDERS, "2");
    assertThat(Requests.carried(applied, file)).isEqualTo(applied);
    assertThat(Requests.carried(Map.of(ORDERS, "1"), Map.of("read.generation", "5")))
        .containsEntry(ORDERS, "5");
    assertThat(Requests.carried(Map.of(ORDERS, "1"), Map.of("table.sales.*.read.generation", "5")))
        .containsEntry(ORDERS, "1");
  }

  @Test
  void tablesOwnSyncGivesWayToALaterOneOfAll() {
    Map<String, String> live = Map.of("table.public.orders.sync.at", "2027-01-02T00:00:00Z");
    assertThat(Requests.carried(live, Map.of("sync.at", "2027-01-01T00:00:00Z")))
        .containsAllEntriesOf(live);
    assertThat(Requests.carried(live, Map.of("sync.at", "2027-01-03T00:00:00Z")).values())
        .containsOnly("2027-01-03T00:00:00Z");
  }
}

package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Http;
import io.pgsluice.harness.stack.Replication;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class MetricsIT {
  @Test
  void exporterShowsWhatTheDashboardAndTheAlertsAskFor() {
    try (Replication shop =
        TestStack.replication(
            "create table items (id int primary key); insert into items select generate_series(1,"
                + " 30)")) {
      shop.setSink("schema.policy=block");
      shop.start();
      shop.awaitEqual();
      shop.source().execute("alter table items add held int; insert into items values (31, 1)");
      String asked =
          Disk.read(Checkout.root().resolve("monitoring/dashboard.json"))
              + Disk.read(Checkout.root().resolve("monitoring/alerts.yaml"));
      List<String> names =
          Pattern.compile("(pgsluice|kafka)_\\w+")
              .matcher(asked)
              .results()
              .map(MatchResult::group)
              .distinct()
              .toList();
      shop.eventually(
          () ->
              assertThat(scrape(shop))
                  .containsKeys(names.toArray(String[]::new))
                  .containsEntry("pgsluice_source_table_rows_total", 31.0)
                  .containsEntry("pgsluice_sink_table_rows_total", 31.0)
                  .containsEntry("pgsluice_sink_table_holds", 1.0)
                  .containsEntry("pgsluice_sink_table_waiting", 0.0));
      TestStack.stop(shop.sourceName());
      TestStack.stop(shop.sinkName());
      shop.eventually(() -> assertThat(scrape(shop)).isEmpty());
    }
  }

  private static Map<String, Double> scrape(Replication shop) {
    return Http.get(TestStack.EXPORTER.uri().toString())
        .lines()
        .filter(line -> line.contains("connector=\"" + shop.name() + "-"))
        .collect(
            Collectors.toMap(
                line -> line.substring(0, line.indexOf('{')),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)),
                Double::sum));
  }
}

package io.pgsluice.harness.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.harness.demo.Shop;
import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Cluster;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Exporter;
import io.pgsluice.harness.stack.Fetched;
import io.pgsluice.harness.stack.Http;
import io.pgsluice.harness.stack.LocalPostgres;
import io.pgsluice.harness.stack.Ports;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Server;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.harness.stack.Workload;
import io.pgsluice.model.Ids;
import io.pgsluice.model.Json;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * What {@code bin/pgsluice monitoring} runs: the demo's shop under a real Prometheus, with the
 * shipped rules and OpenTelemetry's agent.
 */
public final class Monitoring {
  private static final Path FOLDER = Checkout.root().resolve("harness/target/monitoring");
  private static final Path SHIPPED = Checkout.root().resolve("monitoring");

  private final String api = "http://127.0.0.1:" + Ports.free();

  private Monitoring() {}

  public static void main(String[] arguments) {
    new Options(arguments, "monitoring").refuseOthers();
    Verdict.exitWith(new Monitoring()::run);
  }

  private boolean run() {
    Exporter exporter = new Exporter();
    Stack stack =
        Stack.start(
            Cluster.small()
                .withOptions(
                    exporter.javaOption(),
                    "-javaagent:" + Fetched.file("telemetry"),
                    "-Dotel.traces.exporter=console",
                    "-Dotel.metrics.exporter=none",
                    "-Dotel.logs.exporter=none",
                    "-Dotel.instrumentation.common.default-enabled=false",
                    "-Dotel.instrumentation.opentelemetry-api.enabled=true"));
    LocalPostgres target = stack.newServer("replica");
    Replication shop =
        new Replication(stack.kafka(), stack.source(), target.address(), "shop")
            .patience(Duration.ofMinutes(4));
    shop.source().execute(Shop.SCHEMA_AND_ROWS);
    Random random = new Random(1);
    Server prometheus = prometheus(exporter);
    try (prometheus;
        Workload orders =
            new Workload(
                shop.newSourceSession(),
                () -> Shop.transaction(random) + "; select pg_sleep(0.02)")) {
      shop.start();
      List<String> queries =
          Json.read(Disk.read(SHIPPED.resolve("dashboard.json")), JsonNode.class)
              .findValuesAsText("expr");
      for (String query : queries) {
        shop.eventually(
            () ->
                Verdict.require(
                    !ask(query.replace("$prefix", ".*").replace("$__rate_interval", "30s"))
                        .isEmpty(),
                    "No data for " + query));
      }
      System.out.println("All " + queries.size() + " queries of the dashboard return data");
      shop.eventually(
          () ->
              Verdict.require(
                  Stream.of("'pgsluice read'", "'pgsluice epoch'")
                      .allMatch(Disk.read(stack.kafka().worker().log())::contains),
                  "A kind of span is missing"));
      System.out.println("Reads and epochs appear as spans");
      Verdict.require(firing().isEmpty(), "These fire on a healthy pipeline: " + firing());
      target.crash();
      Instant stopped = Instant.now();
      shop.eventually(
          () ->
              Verdict.require(
                  firing().equals(List.of("PgsluiceLagging")), "These fire: " + firing()));
      System.out.println(
          "PgsluiceLagging fires "
              + Duration.between(stopped, Instant.now()).toSeconds()
              + " s after the target has stopped");
      target.start();
      shop.eventually(() -> Verdict.require(firing().isEmpty(), "These still fire: " + firing()));
      System.out.println(
          "It ends once the target is back, after " + orders.transactions() + " transactions");
    }
    shop.awaitEqual();
    return true;
  }

  private Server prometheus(Exporter exporter) {
    Path config =
        Disk.write(
            FOLDER.resolve("prometheus.yaml"),
            """
            global: {scrape_interval: 2s, evaluation_interval: 2s}
            rule_files: ['%s']
            scrape_configs: [{job_name: connect, static_configs: [{targets: ['%s']}]}]
            """
                .formatted(SHIPPED.resolve("alerts.yaml"), exporter.address()));
    return new Server(
        List.of(
            "prometheus",
            "--config.file=" + config,
            "--storage.tsdb.path=" + FOLDER.resolve(Ids.random()),
            "--web.listen-address=" + URI.create(api).getAuthority()),
        FOLDER.resolve("prometheus.log"),
        api + "/-/ready");
  }

  private List<String> firing() {
    return ask("ALERTS{alertstate='firing'}").findValuesAsText("alertname");
  }

  private JsonNode ask(String query) {
    return Json.read(
            Http.get(api + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8)),
            JsonNode.class)
        .path("data")
        .path("result");
  }
}

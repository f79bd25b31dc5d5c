package io.pgsluice.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Words;
import io.pgsluice.model.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pipeline files, as {@code render} takes them. */
class FilesTest {
  private static final String HEAD =
      """
      apiVersion: pgsluice.io/v1
      kind: Source
      metadata: {name: db}
      spec: {dsn: 'postgres://me@source/shop', password: '${env:ONE}'}
      ---
      apiVersion: pgsluice.io/v1
      kind: Destination
      metadata: {name: db}
      spec: {dsn: 'postgres://me:${env:TWO}@target/shop'}
      ---
      apiVersion: pgsluice.io/v1
      kind: Pipeline
      metadata: {name: shop}
      spec:
      """;
  private static final String PLAIN =
      HEAD + "  source: {ref: db}\n  destination: {ref: db, write: merge}\n";

  @Test
  void fieldsBecomeSettings() {
    List<JsonNode> configs =
        render(
                HEAD
                    + """
                      schedule: {cron: 0 6 * * *}
                      state: Paused
                      source:
                        ref: db
                        streams:
                          - sales.*
                          - &quick {name: orders, cursor: changed, schedule: {every: 5m}, excludeColumns: [a, b], table: no}
                          - {<<: *quick, name: '"Order.Lines"', table: lines}
                        config: {topic.prefix: eu.shop, producer.override.linger.ms: ~}
                      destination: {ref: db, config: {tasks.max: 2}}
                      delivery: {commit: {maxBytes: 64MiB}}
                    """,
                "-o",
                "json")
            .out()
            .lines()
            .map(line -> Json.read(line, JsonNode.class))
            .toList();
    assertThat(configs.get(0).path("initial_state").asText()).isEqualTo("PAUSED");
    assertThat(settings(configs.get(0)))
        .contains(
            "sync=full_refresh",
            "schedule.cron=0 6 * * *",
            "tables=sales.*, public.orders, public.\"Order.Lines\"",
            "table.public.orders.sync=incremental",
            "table.public.orders.columns.exclude=a, b",
            "table.public.\"Order.Lines\".schedule.every=5m",
            "password=${env:ONE}")
        .noneMatch(setting -> setting.contains("linger"));
    assertThat(settings(configs.get(1)))
        .contains(
            "topics.regex=eu\\.shop\\..*",
            "table.public.orders.target.table=no",
            "commit.max.bytes=64MiB",
            "tasks.max=2")
        .noneMatch(setting -> setting.startsWith("password"));
  }

  @Test
  void exampleGivesTheWarehouseExamplesSettings() throws IOException {
    List<String> rendered =
        render(Files.readString(Path.of("../examples/pipeline.yaml")), "-o", "json")
            .out()
            .lines()
            .toList();
    for (Side side : Side.values()) {
      assertThat(settings(Json.read(rendered.get(side == Side.SOURCE ? 0 : 1), JsonNode.class)))
          .containsAll(
              settings(
                      Json.read(
                          Files.readString(
                              Path.of("../examples/warehouse/" + Words.of(side) + ".json")),
                          JsonNode.class))
                  .stream()
                  .filter(setting -> !setting.startsWith("password"))
                  .toList());
    }
  }

  @Test
  void strimziGetsResourcesAndTheWayBack() {
    assertThat(
            render(
                    HEAD
                        + "  source: {ref: db, recordFormat: packed}\n"
                        + "  destination: {ref: db, layout: mirror}",
                    "--strimzi",
                    "mine",
                    "--reverse")
                .out())
        .contains(
            "kind: KafkaConnector",
            "name: shop-back-source",
            "strimzi.io/cluster: mine",
            "tasksMax: 1",
            "state: running",
            "read.first: 'false'",
            "tables: '*.*'",
            "record.format: packed",
            "target.layout: mirror")
        .containsPattern("(?s)@target/shop.*shop-back-sink.*@source/shop")
        .doesNotContain("connector.class", "ddl.capture");
  }

  @Test
  void filesAsPeopleSaveThemWorkLikeCleanOnes() {
    String clean = render(PLAIN).out();
    assertThat(clean).contains("\"write.mode\" : \"merge\"");
    for (String typed :
        List.of(
            "\uFEFF" + PLAIN,
            PLAIN.replace("\n", " \r\n"),
            PLAIN
                .replace("merge", "Merge")
                .replace("Pipeline", "pipeline")
                .replace("write", "Write"),
            "---\n" + PLAIN + "---\n# end")) {
      assertThat(render(typed).out()).isEqualTo(clean);
    }
    assertThat(Ran.of(PLAIN.getBytes(StandardCharsets.UTF_16), "render", "-f", "-").out())
        .isEqualTo(clean);
  }

  @Test
  void allMistakesAreToldWithTheirLines() {
    Ran ran =
        render(
            HEAD
                + """
                  mode: continous
                  source:
                    ref: bd
                    streams:
                      - {name: orders, cursr: id}
                    config: {chunk.row: 5}
                  destination: {ref: db, write: marge}
                  delivery: {commit: {interval: soon}}
                """);
    assertThat(ran.code()).isEqualTo(2);
    assertThat(ran.err().lines())
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .startsWith("stdin:15: spec.mode")
                    .endsWith("Did you mean continuous?"),
            line -> assertThat(line).isEqualTo("stdin:17: There is no Source bd. Did you mean db?"),
            line ->
                assertThat(line)
                    .isEqualTo("stdin:19: There is no field cursr. Did you mean cursor?"),
            line ->
                assertThat(line)
                    .startsWith("stdin:20: chunk.row")
                    .endsWith("Did you mean chunk.rows?"),
            line ->
                assertThat(line)
                    .startsWith("stdin:21: spec.destination.write")
                    .endsWith("Did you mean merge?"),
            line ->
                assertThat(line)
                    .startsWith("stdin:22: spec.delivery.commit.interval")
                    .contains("such as 90s"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{dsn: 'postgres://me:hunter2@db/shop'}",
        "{dsn: 'host=db password=hunter2'}",
        "{dsn: 'postgres://me:hunter2@${env:HOST}/shop'}",
        "{dsn: 'postgres://me:hunter2/@${env:HOST}/shop'}",
        "{dsn: host=db, password: hunter2}",
        "{dsn: host=db, password: *hunter2}",
        "{dsn: host=db, password: !hunter2 }",
        "{dsn: host=db, password:hunter2}",
        "{dsn: host=db, password: \"hunter2}",
        "{dsn: host=db, config: {password:hunter2}}",
        "{dsn: host=db, config: {value.converter.url: 'https://me:hunter2@registry'}}",
        "{dsn: host=db, config: {producer.override.sasl.jaas.config: 'x user=\"${env:U}\""
            + " password=\"hunter2\";'}}"
      })
  void secretInTheClearIsRefusedAndNotPrinted(String spec) {
    Ran ran = render(PLAIN.replaceFirst("spec: .*", Matcher.quoteReplacement("spec: " + spec)));
    assertThat(ran.code()).isEqualTo(2);
    assertThat(ran.out() + ran.err()).startsWith("stdin:").doesNotContain("hunter2");
  }

  @Test
  void whatWouldBeMisreadIsRefused() {
    assertThat(render(PLAIN.replace("source: {ref: db}", "source: {ref: db, streams: }")).err())
        .contains("a list of at least one");
    assertThat(
            render(
                    PLAIN.replace(
                        "source: {ref: db}", "source: {ref: db, config: {slot: '${env:SLOT}'}}"))
                .err())
        .contains("slot: Write its value");
  }

  @Test
  void filePastALimitIsRefused() {
    assertThat(render("#".repeat(1 << 20) + "\n" + PLAIN).err()).contains("larger than 1 MiB");
    String laughs =
        IntStream.range(1, 15)
            .mapToObj(n -> "a" + n + ": &a" + n + " [" + ("*a" + (n - 1) + ", ").repeat(9) + "]\n")
            .collect(joining());
    assertThat(render("a0: &a0 []\n" + laughs).err()).contains("more than 4 MiB");
    assertThat(render("a: &a [*a]").err()).contains("without end");
    assertThat(render("[".repeat(10_000)).err()).contains("deeper than 30");
  }

  private static Ran render(String file, String... options) {
    return Ran.of(
        file.getBytes(UTF_8),
        Stream.concat(Stream.of("render", "-f", "-"), Stream.of(options)).toArray(String[]::new));
  }

  private static List<String> settings(JsonNode request) {
    return request
        .path("config")
        .propertyStream()
        .map(setting -> setting.getKey() + "=" + setting.getValue().asText())
        .toList();
  }
}

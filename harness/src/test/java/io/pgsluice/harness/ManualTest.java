package io.pgsluice.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.pgsluice.cli.command.Main;
import io.pgsluice.cli.document.Documents;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.harness.reference.Manual;
import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.model.Json;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.SourceConfig;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the manual and the examples tell users to type. */
class ManualTest {
  private static final Pattern SETTING = Pattern.compile("([a-z][a-z.*<>]*)=([^ …,]+)");

  /** Their own documentation is the judge of these. */
  private static final Set<String> OTHER_PROGRAMS_SETTINGS =
      Set.of(
          "acks",
          "connector.client.config.override.policy",
          "decimal.format",
          "optional.for.nullables",
          "schemas.enable",
          "snapshot.mode");

  private static final Set<String> SPANS_OF_TRACES = Set.of("pgsluice read", "pgsluice epoch");
  private static final Pattern LINK = Pattern.compile("]\\((?!https:)([^)#]*)(?:#([^)]*))?\\)");

  @Test
  void everyShellBlockIsARecipeThatATestRuns() {
    assertThat(Manual.blocks("sh"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Recipe.values()).map(Recipe::block).toList());
    assertThat(Manual.pages())
        .allSatisfy(
            page ->
                assertThat(Disk.read(page))
                    .doesNotContainPattern("```(?!(sh|sql|json|yaml|properties|mermaid)?\\n)"));
  }

  @Test
  void commandsWithinTheTextExistWithTheirOptions() {
    String script = Disk.read(Checkout.root().resolve("bin/pgsluice"));
    List<String> commands =
        Manual.spans().stream()
            .filter(span -> span.matches("(bin/)?pgsluice .*") && !SPANS_OF_TRACES.contains(span))
            .toList();
    assertThat(commands).hasSizeGreaterThan(20);
    for (String command : commands) {
      List<String> words = List.of(command.split("[] \\[]+"));
      Optional<String> usage =
          script.lines().filter(line -> line.startsWith("  " + words.get(1) + " ")).findFirst();
      StringWriter help = new StringWriter();
      if (usage.isEmpty()) {
        Terminal terminal =
            new Terminal(
                new PrintWriter(help),
                new PrintWriter(help),
                InputStream.nullInputStream(),
                false,
                Map.of());
        assertThat(Main.run(terminal, words.get(1), "--help")).as(command).isZero();
        assertThat(help.toString()).as(command).contains("Usage: pgsluice " + words.get(1));
      }
      assertThat(usage.orElseGet(help::toString).split("[^\\w-]+"))
          .as(command)
          .containsAll(words.stream().filter(word -> word.startsWith("-")).toList());
    }
  }

  @Test
  void settingsWithinTheTextExistAndTakeTheirValues() {
    List<Matcher> settings =
        Manual.spans().stream()
            .map(span -> SETTING.matcher(span.replaceAll("[<>]", "")))
            .filter(found -> found.matches() && !OTHER_PROGRAMS_SETTINGS.contains(found.group(1)))
            .toList();
    assertThat(settings).hasSizeGreaterThan(20);
    for (Matcher setting : settings) {
      assertThat(Stream.of(SourceConfig.ALL, SinkConfig.ALL))
          .as(setting.group())
          .anyMatch(
              all -> {
                Problems problems = new Problems();
                var unused =
                    new Settings(all, Map.of(setting.group(1), setting.group(2)), problems);
                return !problems.bySetting().containsKey(setting.group(1));
              });
    }
  }

  @Test
  void settingsSuitOneOfTheConnectors() {
    for (String block : Manual.blocks("json")) {
      JsonNode json = Json.read(block.startsWith("{") ? block : "{" + block + "}", JsonNode.class);
      if (!block.startsWith("{")) {
        assertThat(Stream.of("source", "sink").map(side -> problems(side, "warehouse", json)))
            .as(block)
            .anyMatch(Map::isEmpty);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "source,warehouse",
    "sink,warehouse",
    "source,packed",
    "sink,packed",
    "source,mirror",
    "sink,mirror",
    "source,avro",
    "sink,avro",
    "sink,debezium"
  })
  void examplesAreValid(String side, String example) {
    assertThat(problems(side, example, JsonNodeFactory.instance.objectNode())).isEmpty();
  }

  @Test
  void pipelinesRenderBesideTheExample() {
    assertThat(Manual.blocks("yaml"))
        .isNotEmpty()
        .allSatisfy(
            block ->
                assertThat(
                        new Documents()
                            .add(Checkout.root().resolve("examples/pipeline.yaml"))
                            .add("the manual", new ByteArrayInputStream(block.getBytes(UTF_8)))
                            .pipelines())
                    .hasSize(2));
  }

  @Test
  void linksLeadSomewhere() {
    for (Path page : Manual.pages()) {
      LINK.matcher(Disk.read(page))
          .results()
          .forEach(
              link -> {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("a link of %s", page).exists();
                if (link.group(2) != null) {
                  assertThat(
                          Disk.read(target)
                              .lines()
                              .filter(line -> line.startsWith("#"))
                              .map(
                                  line ->
                                      line.toLowerCase(Locale.ROOT)
                                          .replaceAll("^#+ |[^\\w -]", "")
                                          .replace(' ', '-')))
                      .as("%s in %s", link.group(), page)
                      .contains(link.group(2));
                }
              });
    }
  }

  private static Map<String, List<String>> problems(String side, String example, JsonNode more) {
    Map<String, String> config = new HashMap<>(Checkout.example(example, side));
    config.put("name", "shop-" + side);
    more.properties()
        .forEach(
            setting ->
                config.put(
                    setting.getKey(),
                    Settings.REFERENCE
                        .matcher(setting.getValue().asText())
                        .replaceAll("whatever the worker finds there")));
    Problems problems = new Problems();
    BiConsumer<Map<String, String>, Problems> judge =
        side.equals("source") ? SourceConfig::new : SinkConfig::new;
    judge.accept(config, problems);
    return problems.bySetting();
  }
}

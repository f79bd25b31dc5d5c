package io.pgsluice.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.pgsluice.cli.command.Main;
import io.pgsluice.cli.document.Documents;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.harness.reference.Manual;
import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.model.Json;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.SourceConfig;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the manual and the examples tell users to type. */
class ManualTest {
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?m)(?:^|[ `(])(?:bin/)?pgsluice ([a-z-]+(?: +(?:'[^']*'|\"[^\"]*\"|[^\\s`|>#)&]+))*)");
  private static final Pattern WORD = Pattern.compile("'[^']*'|\"[^\"]*\"|\\S+");
  private static final Pattern LINK = Pattern.compile("]\\((?!https:)([^)#]*)(?:#([^)]*))?\\)");

  @Test
  void shellBlocksAreValidAndTheirCommandsParse() {
    String script = Disk.read(Checkout.root().resolve("bin/pgsluice"));
    List<String> commands =
        Manual.blocks("sh").stream()
            .flatMap(
                block -> {
                  Command.run(Checkout.root(), List.of("bash", "-n", "-c", block));
                  return COMMAND
                      .matcher(block.replace("\\\n", ""))
                      .results()
                      .map(found -> found.group(1));
                })
            .toList();
    assertThat(commands).hasSizeGreaterThan(10);
    for (String command : commands) {
      String[] words =
          WORD.matcher(command).results().map(MatchResult::group).toArray(String[]::new);
      assertThatCode(
              () -> {
                if (!script.contains("\n  " + words[0] + ") ")) {
                  Main.parser(words).parseArgs(words);
                }
              })
          .as(command)
          .doesNotThrowAnyException();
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

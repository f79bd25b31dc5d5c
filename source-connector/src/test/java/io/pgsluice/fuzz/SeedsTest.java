package io.pgsluice.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.source.pgoutput.LogEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays the fuzzer's seeds, among which is an input for each fault that was mended. */
class SeedsTest {
  private static final Path SEEDS = Path.of("src/test/resources/fuzz");

  static List<Path> seeds() throws IOException {
    try (Stream<Path> files = Files.walk(SEEDS)) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.endsWith("tokens.dict"))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void meetsItsTargetsProperties(Path seed) throws IOException, ReflectiveOperationException {
    Class.forName("io.pgsluice.fuzz." + seed.getParent().getFileName() + "Target")
        .getMethod("fuzzerTestOneInput", byte[].class)
        .invoke(null, (Object) Files.readAllBytes(seed));
  }

  /** A decoder that refused everything would meet the properties. */
  @ParameterizedTest
  @CsvSource({
    "keyed, CREATE UPDATE DELETE TRUNCATE Reached",
    "keyless, CREATE UPDATE DELETE TRUNCATE Reached",
    "generated, CREATE UPDATE DELETE TRUNCATE Reached",
    "earlier-shape, Lost Lost Lost Lost Reached",
    "unchanged, UPDATE Reached",
    "not-followed, Reached",
    "not-utf8, Lost Reached",
    "null-key, Lost"
  })
  void aValidLogIsTold(String seed, String events) throws IOException {
    assertThat(PgOutputTarget.decode(Files.readAllBytes(SEEDS.resolve("PgOutput").resolve(seed))))
        .map(
            event ->
                event instanceof LogEvent.Changed changed
                    ? changed.change().op().name()
                    : event.getClass().getSimpleName())
        .containsExactly(events.split(" ", -1));
  }

  @Test
  void aValidRowRecordTakesTheShortcut() throws IOException {
    assertThat(
            RowRecordTarget.shortcut(Files.readAllBytes(SEEDS.resolve("RowRecord/update")))
                .orElseThrow()
                .change()
                .newRow()
                .copyOfCells())
        .containsExactly(
            "1", "é \"a\"\t\\", "12.50", "1.5E10", "t", "2022-01-08", "2024-05-06 05:08:09.1+00");
  }
}

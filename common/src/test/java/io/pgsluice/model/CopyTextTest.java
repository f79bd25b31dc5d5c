package io.pgsluice.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Row;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CopyTextTest {
  @Provide
  Arbitrary<List<String>> rows() {
    return Arbitraries.strings()
        .withChars("\\\t\n\rN.a é\b")
        .ofMaxLength(6)
        .injectNull(0.2)
        .list()
        .ofMaxSize(5);
  }

  @Property(seed = "1")
  void readsBackWhatItWrote(@ForAll("rows") List<String> cells) {
    Row row = Row.of(cells.toArray(String[]::new));
    byte[] line = row.putLine(new ByteSink()).toArray();

    assertThat(Row.ofCheckedLine(line, 0, line.length, cells.size()).copyOfCells())
        .containsExactlyElementsOf(cells);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "a\tb\tc", "a\tb\t", "a\tb\\", "a\t\\q"})
  void refusesALineThatIsNotTwoCells(String line) {
    assertThatThrownBy(
            () -> Row.ofCheckedLine(line.getBytes(UTF_8), 0, line.length(), 2).copyOfCells())
        .isInstanceOf(SluiceException.class);
  }
}

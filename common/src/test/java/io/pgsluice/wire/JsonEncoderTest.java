package io.pgsluice.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.control.BatchId;
import io.pgsluice.model.Change;
import io.pgsluice.model.Column;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's own converter is the judge. */
class JsonEncoderTest {
  private static final int NUMERIC = 1700;
  private static final List<Column> COLUMNS =
      List.of(
          new Column("id", 20, -1, false),
          new Column("a \"name\"", 25, -1, false),
          new Column("price", NUMERIC, (12 << 16 | 2) + 4, false),
          new Column("tiny", NUMERIC, (38 << 16 | 12) + 4, false),
          new Column("real", 700, -1, false),
          new Column("double", 701, -1, false),
          new Column("flag", 16, -1, false),
          new Column("bytes", 17, -1, false),
          new Column("day", 1082, -1, false),
          new Column("at", 1184, -1, false),
          new Column("local", 1114, -1, false));
  private static final TableDefinition TABLE =
      TableDefinition.of(new TableName("public", "t\\é"), "p.public.t", COLUMNS, List.of(0, 1));

  private final RowEncoder own = Conversion.OWN.encoder("p", TABLE);
  private final RowEncoder structs = Conversion.CONVERTER.encoder("p", TABLE);
  private final JsonShortcut shortcut = new JsonShortcut("p", TABLE);
  private final JsonConverter stock = new JsonConverter();

  JsonEncoderTest() {
    stock.configure(Map.of("schemas.enable", "false", "decimal.format", "NUMERIC"), false);
  }

  @Provide
  Arbitrary<Row> rows() {
    List<Arbitrary<String>> cells = new ArrayList<>();
    cells.add(Arbitraries.longs().map(String::valueOf));
    cells.add(
        Arbitraries.of(
                "a",
                "\"",
                "\\",
                "\\N",
                "\t",
                "\n",
                "\013",
                "\1",
                "\177",
                "/",
                "é",
                "€",
                "😀",
                "plain text")
            .list()
            .ofMaxSize(6)
            .map(parts -> String.join("", parts)));
    Stream.of(
            Arbitraries.longs()
                .between(-999_999_999_999L, 999_999_999_999L)
                .map(n -> BigDecimal.valueOf(n, 2).toPlainString()),
            Arbitraries.longs().map(n -> BigDecimal.valueOf(n, 12).toPlainString()),
            Arbitraries.floats().map(String::valueOf),
            Arbitraries.doubles().map(String::valueOf))
        .forEach(numbers -> cells.add(Arbitraries.oneOf(numbers, Arbitraries.of("NaN", null))));
    cells.add(Arbitraries.of("t", "f", null));
    cells.add(Arbitraries.of("\\x", "\\x00ff10", null));
    cells.add(Arbitraries.of("2024-02-29", "0044-03-15 BC", "infinity", null));
    cells.add(
        Arbitraries.of(
            "2024-05-06 05:08:09.1234+00",
            "1969-12-31 23:59:59+00",
            "0044-03-15 12:00:00+00 BC",
            "12345-01-01 00:00:00+00",
            "-infinity",
            null));
    cells.add(Arbitraries.of("2024-05-06 05:08:09.1234", "infinity", null));
    return Combinators.combine(cells).as(texts -> Row.of(texts.toArray(String[]::new)));
  }

  @Property(seed = "1", tries = 2000)
  void writesTheConvertersBytesAndReadsThemBack(
      @ForAll("rows") Row before,
      @ForAll("rows") Row after,
      @ForAll Op op,
      @ForAll boolean laterBatch) {
    Change change =
        new Change(
            TABLE,
            op,
            op == Op.UPDATE || op == Op.DELETE ? before : null,
            op == Op.DELETE || op == Op.TRUNCATE ? null : after,
            new Commit(new Lsn(256), op == Op.READ ? 0 : 7, 0));
    Envelope envelope =
        Envelope.of(change, new Stamp(TABLE.id(), new BatchId("r", laterBatch ? 2 : 1), 3), 5);

    byte[] written = (byte[]) own.value(envelope).value();

    assertThat(written).asString(UTF_8).isEqualTo(converted(structs.value(envelope)));
    assertThat((byte[]) own.key(after).value())
        .asString(UTF_8)
        .isEqualTo(converted(structs.key(after)));
    Change decoded =
        new RowDecoder(TABLE).decode(stock.toConnectData("t", written).value()).orElseThrow();
    assertThat(new RowDecoder(TABLE).decode(JsonValues.read(written))).contains(decoded);
    boolean noted = !new String(written, UTF_8).endsWith("null}");
    assertThat(shortcut.read(written))
        .isEqualTo(
            noted
                ? Optional.empty()
                : Optional.of(new JsonShortcut.Stamped(envelope.stamp(), decoded)));
    Statistics.label("noted")
        .collect(noted)
        .coverage(coverage -> coverage.check(false).count(count -> count > 100));
  }

  @Test
  void shortcutLeavesAnotherDefinitionWithTheSameNamesAlone() {
    TableDefinition numbers =
        TableDefinition.of(
            TABLE.table(), "t", List.of(new Column("v", 1082, -1, false)), List.of());
    TableDefinition texts =
        TableDefinition.of(TABLE.table(), "t", List.of(new Column("v", 25, -1, false)), List.of());
    Change change = new Change(texts, Op.CREATE, null, Row.of("x"), new Commit(new Lsn(8), 7, 0));
    byte[] written =
        (byte[])
            Conversion.OWN
                .encoder("p", texts)
                .value(Envelope.of(change, new Stamp(texts.id(), new BatchId("r", 1), 0), 5))
                .value();

    assertThat(new JsonShortcut("p", numbers).read(written)).isEmpty();
    assertThat(new JsonShortcut("p", texts).read(written))
        .map(JsonShortcut.Stamped::change)
        .contains(change);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "secret", "{\"secret\":", "[\"secret\""})
  void refusesWhatIsNotJsonWithoutQuotingIt(String text) {
    assertThatThrownBy(() -> JsonValues.read(text.getBytes(UTF_8)))
        .hasMessageContaining("neither JSON")
        .hasMessageNotContaining("secret")
        .hasNoCause();
  }

  private String converted(SchemaAndValue struct) {
    return new String(stock.fromConnectData("t", struct.schema(), struct.value()), UTF_8);
  }
}

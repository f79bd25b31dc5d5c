package io.pgsluice.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's own converter is the judge. */
class FastJsonConverterTest {
  private static final Schema ROW =
      SchemaBuilder.struct()
          .optional()
          .field("text", Schema.OPTIONAL_STRING_SCHEMA)
          .field("long", Schema.INT64_SCHEMA)
          .field("short", Schema.INT16_SCHEMA)
          .field("double", Schema.FLOAT64_SCHEMA)
          .field("float", Schema.FLOAT32_SCHEMA)
          .field("bytes", Schema.BYTES_SCHEMA)
          .field("decimal", Decimal.schema(9))
          .field("flag", Schema.BOOLEAN_SCHEMA)
          .build();
  private static final Schema ENVELOPE =
      SchemaBuilder.struct().field("before", ROW).field("after", ROW).build();

  private final FastJsonConverter fast = new FastJsonConverter();
  private final JsonConverter stock = new JsonConverter();

  FastJsonConverterTest() {
    stock.configure(Map.of("schemas.enable", "false", "decimal.format", "NUMERIC"), false);
  }

  @Property(seed = "1", tries = 300)
  void writesTheSameBytesAndReadsTheSameValues(
      @ForAll String text,
      @ForAll long number,
      @ForAll double real,
      @ForAll byte[] bytes,
      @ForAll boolean flag) {
    Struct row =
        new Struct(ROW)
            .put("text", flag ? text : null)
            .put("long", number)
            .put("short", (short) number)
            .put("double", real)
            .put("float", (float) real)
            .put("bytes", bytes)
            .put("decimal", BigDecimal.valueOf(number, 9))
            .put("flag", flag);
    Struct value = new Struct(ENVELOPE).put(flag ? "before" : "after", row);

    byte[] written = fast.fromConnectData("t", ENVELOPE, value);

    assertThat(written).isEqualTo(stock.fromConnectData("t", ENVELOPE, value));
    assertThat(fast.toConnectData("t", written).value())
        .isEqualTo(stock.toConnectData("t", written).value());
  }

  @Test
  void readsObjectsWhoseFieldsChange() {
    for (String json :
        List.of(
            "{\"a\":1,\"b\":{\"c\":2}}",
            "{\"a\":1,\"b\":{\"c\":2}}",
            "{\"a\":1}",
            "{\"a\":1,\"ab\":[{\"x\":null},2]}",
            "{\"ab\":1,\"a\":2}",
            "{}",
            "{ \"a\" : 1 , \"a\" : 2 }",
            "{\"a\":3}")) {
      assertThat(fast.toConnectData("t", json.getBytes(UTF_8)).value())
          .isEqualTo(stock.toConnectData("t", json.getBytes(UTF_8)).value());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "secret", "{\"secret\":", "[\"secret\""})
  void refusesWhatIsNotJsonWithoutQuotingIt(String text) {
    assertThatThrownBy(() -> fast.toConnectData("t", text.getBytes(UTF_8)))
        .hasMessageContaining("is not JSON")
        .hasMessageNotContaining("secret")
        .hasNoCause();
  }
}

package io.pgsluice.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.pgsluice.failure.SluiceException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads any JSON into maps, as JsonConverter does without schemas. */
public final class JsonValues {
  private static final ObjectReader JSON =
      new ObjectMapper(
              JsonFactory.builder()
                  .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxStringLength(Integer.MAX_VALUE)
                          .maxNumberLength(4096)
                          .build())
                  .build())
          .readerFor(Object.class);

  private static final ObjectReader EXACT =
      JSON.with(
          DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
          DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private JsonValues() {}

  public static @Nullable Object read(byte[] bytes) {
    return read(bytes, 0, bytes.length);
  }

  /** Unlike the converter, it rounds no number. */
  public static @Nullable Object readExactly(byte[] bytes) {
    return read(EXACT, bytes, 0, bytes.length);
  }

  static @Nullable Object read(byte[] bytes, int from, int to) {
    return read(JSON, bytes, from, to);
  }

  private static @Nullable Object read(ObjectReader reader, byte[] bytes, int from, int to) {
    try {
      return reader.readValue(bytes, from, to - from);
    } catch (IOException e) {
      // Not chained: the parser quotes the text.
      throw SluiceException.fatal(
          "It is neither JSON nor a packed record. Give the sink the source's converter");
    }
  }
}

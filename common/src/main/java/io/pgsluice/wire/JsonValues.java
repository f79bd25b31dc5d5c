package io.pgsluice.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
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

  private JsonValues() {}

  public static @Nullable Object read(byte[] bytes) {
    return read(bytes, 0, bytes.length);
  }

  static @Nullable Object read(byte[] bytes, int from, int to) {
    try {
      return JSON.readValue(bytes, from, to - from);
    } catch (IOException e) {
      // Not chained: the parser quotes the text.
      throw SluiceException.fatal(
          "It is neither JSON nor a packed record. Give the sink the source's converter");
    }
  }
}

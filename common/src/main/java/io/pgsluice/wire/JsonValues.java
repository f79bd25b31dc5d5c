package io.pgsluice.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import io.pgsluice.failure.SluiceException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads JSON into the values that JsonConverter gives without schemas. For one thread. */
public final class JsonValues {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNumberLength(4096)
                  .build())
          .build();

  private final Map<String, ValueReader> readers = new HashMap<>();

  public @Nullable Object read(String topic, byte[] bytes) {
    try (JsonParser json = JSON.createParser(bytes)) {
      return readers.computeIfAbsent(topic, name -> new ValueReader()).read(json.nextToken(), json);
    } catch (IOException e) {
      // Not chained: the parser quotes the text.
      throw SluiceException.fatal(
          "It is neither JSON nor a packed record. Give the sink the source's converter");
    }
  }
}

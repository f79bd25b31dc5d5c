package io.pgsluice.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import io.pgsluice.config.Version;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.storage.Converter;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads pgsluice's records as Kafka's JsonConverter does with {@code
 * schemas.enable=false} and {@code decimal.format=NUMERIC}. Connect gives each task thread an
 * instance of its own.
 */
public final class FastJsonConverter implements Converter, Versioned {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNumberLength(4096)
                  .build())
          .build();
  private static final int KEPT_BUFFER_BYTES = 1 << 20;

  private final StructWriter writer = new StructWriter();
  private final Map<String, ValueReader> readers = new HashMap<>();
  private ByteArrayOutputStream buffer = new ByteArrayOutputStream();

  @Override
  public String version() {
    return Version.current();
  }

  @Override
  public void configure(Map<String, ?> settings, boolean isKey) {
    if (String.valueOf(settings.get("schemas.enable")).strip().equalsIgnoreCase("true")) {
      throw new ConfigException(
          "FastJsonConverter writes no schemas. For schemas.enable=true use"
              + " org.apache.kafka.connect.json.JsonConverter");
    }
  }

  @Override
  public byte @Nullable [] fromConnectData(
      String topic, @Nullable Schema schema, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    buffer.reset();
    try (JsonGenerator json = JSON.createGenerator(buffer)) {
      writer.write(value, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] bytes = buffer.toByteArray();
    if (bytes.length > KEPT_BUFFER_BYTES) {
      buffer = new ByteArrayOutputStream();
    }
    return bytes;
  }

  @Override
  public SchemaAndValue toConnectData(String topic, byte @Nullable [] bytes) {
    if (bytes == null) {
      return SchemaAndValue.NULL;
    }
    try (JsonParser json = JSON.createParser(bytes)) {
      return new SchemaAndValue(
          null,
          readers.computeIfAbsent(topic, name -> new ValueReader()).read(json.nextToken(), json));
    } catch (IOException e) {
      // Not chained: the parser quotes the text.
      throw new DataException(
          "A record of " + topic + " is not JSON. Give the sink the source's converter");
    }
  }
}

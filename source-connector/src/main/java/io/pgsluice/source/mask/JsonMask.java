package io.pgsluice.source.mask;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Masks places in a document. The rest keeps its values, and loses its white space. */
public final class JsonMask implements UnaryOperator<String> {
  private static final ObjectMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private final List<Map.Entry<JsonPath, UnaryOperator<JsonNode>>> paths;

  JsonMask(List<JsonPath> paths, Supplier<MaskKey> key) {
    this.paths = paths.stream().map(path -> Map.entry(path, mask(path.rule(), key))).toList();
  }

  /** A document as a mask would write it, so that the two compare. Other text stays as it is. */
  public static String compact(String text) {
    try {
      return JSON.writeValueAsString(JSON.readValue(text, JsonNode.class));
    } catch (JsonProcessingException | NumberFormatException e) {
      return text;
    }
  }

  @Override
  public String apply(String text) {
    try {
      JsonNode document = JSON.readValue(text, JsonNode.class);
      for (Map.Entry<JsonPath, UnaryOperator<JsonNode>> path : paths) {
        document = path.getKey().replace(document, path.getValue());
      }
      return JSON.writeValueAsString(document);
    } catch (JsonProcessingException | NumberFormatException e) {
      // Not chained: the parser quotes the value.
      throw new IllegalArgumentException("a value is not JSON, or nests deeper than 1,000 levels");
    }
  }

  private static UnaryOperator<JsonNode> mask(Rule rule, Supplier<MaskKey> key) {
    if (rule.kind() == Rule.Kind.NULL) {
      return node -> NullNode.getInstance();
    }
    UnaryOperator<String> mask = new ValueMask(rule, Mould.ANY_TEXT).with(key);
    return node -> {
      String masked = mask.apply(node.isValueNode() ? node.asText() : node.toString());
      return rule.kind() == Rule.Kind.NUMBER
          ? LongNode.valueOf(Long.parseLong(masked))
          : TextNode.valueOf(masked);
    };
  }
}

package io.pgsluice.fuzz;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.control.TableStatus;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Json;
import io.pgsluice.model.Lsn;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What holds for every parser. */
final class Oracle {
  /** Stands for a password or a row value in the seeds. */
  static final String SECRET = "hunter2";

  private Oracle() {}

  static void check(boolean holds, String property) {
    if (!holds) {
      throw new AssertionError("Expected that " + property);
    }
  }

  /** Empty if the parser refuses the input in the one way that it may. */
  static <T> Optional<T> attempt(Supplier<T> parser) {
    try {
      return Optional.of(parser.get());
    } catch (SluiceException e) {
      check(e.getCause() == null && !e.reason().contains(SECRET), "an error quotes no value");
      return Optional.empty();
    }
  }

  /** The value has no stray null, and nothing that the text did not say. */
  static void checkReadFrom(String json, Object value) {
    checkWhole(value);
    checkWithin(Json.read(Json.write(value), JsonNode.class), Json.read(json, JsonNode.class));
  }

  static void checkLsn(String text, Lsn lsn) {
    check(text.matches("\\p{XDigit}{1,8}/\\p{XDigit}{1,8}"), "an LSN is well formed");
    String[] halves = text.split("/", 2);
    check(
        lsn.value() == ((Long.parseLong(halves[0], 16) << 32) | Long.parseLong(halves[1], 16)),
        "an LSN has its text's value");
  }

  private static void checkWhole(Object value) {
    check(value != null, "only @Nullable components are null");
    if (value instanceof Collection<?> items) {
      items.forEach(Oracle::checkWhole);
    } else if (value instanceof Record) {
      for (RecordComponent component : value.getClass().getRecordComponents()) {
        try {
          Object part = component.getAccessor().invoke(value);
          if (part != null || !component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
            checkWhole(part);
          }
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException(e);
        }
      }
    }
  }

  /** Jackson trims the name of an enum constant, which leaves it the same constant. */
  private static boolean paddedStatus(JsonNode read, JsonNode given) {
    return Stream.of(TableStatus.values())
        .map(TableStatus::name)
        .anyMatch(name -> name.equals(read.asText()) && name.equals(given.asText().trim()));
  }

  private static void checkWithin(JsonNode read, JsonNode given) {
    check(read.getNodeType() == given.getNodeType(), "nothing is made up or coerced");
    if (read.isObject()) {
      for (Map.Entry<String, JsonNode> field : read.properties()) {
        // A snapshot's running transactions are a set, in any order.
        if (!field.getKey().equals("running")) {
          checkWithin(field.getValue(), given.path(field.getKey()));
        }
      }
    } else if (read.isArray()) {
      check(read.size() == given.size(), "a list keeps its length");
      IntStream.range(0, read.size()).forEach(i -> checkWithin(read.get(i), given.get(i)));
    } else if (!read.equals(given) && !paddedStatus(read, given)) {
      check(read.asText().contains("/"), "only an LSN has two spellings");
      checkLsn(given.asText(), Lsn.parse(read.asText()));
    }
  }
}

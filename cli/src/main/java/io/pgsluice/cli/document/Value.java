package io.pgsluice.cli.document;

import java.util.List;

/**
 * A YAML value with its aliases expanded. A scalar stays text, so {@code no} and {@code 010} mean
 * what they say.
 */
sealed interface Value {
  Place place();

  /** A null or missing value is empty text. */
  record Scalar(Place place, String text) implements Value {}

  record Items(Place place, List<Value> items) implements Value {}

  record Entries(Place place, List<Entry> entries) implements Value {}

  record Entry(Place place, String key, Value value) {}

  default boolean absent() {
    return this instanceof Scalar scalar && scalar.text().isEmpty();
  }
}

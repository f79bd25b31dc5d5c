package io.pgsluice.model;

import java.util.regex.Pattern;

/** A table's schema and name, exactly as the catalog holds them. */
public record TableName(String schema, String name) {
  private static final Pattern PLAIN = Pattern.compile("[a-z_][a-z0-9_]*");

  /** The name as a user would type it in a setting. */
  @Override
  public String toString() {
    return typed(schema) + "." + typed(name);
  }

  private static String typed(String part) {
    return PLAIN.matcher(part).matches() ? part : '"' + part.replace("\"", "\"\"") + '"';
  }
}

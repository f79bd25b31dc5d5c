package io.pgsluice.model;

import org.jspecify.annotations.Nullable;

/**
 * A column as it travels.
 *
 * @param type the OID of a built-in type: a domain's base type, and text for any other
 * @param modifier the type modifier as Postgres encodes it, or -1
 * @param decimals for a numeric column that is not to appear as its modifier says
 */
public record Column(
    String name, int type, int modifier, boolean generated, @Nullable Decimals decimals) {
  public Column(String name, int type, int modifier, boolean generated) {
    this(name, type, modifier, generated, null);
  }

  public Column as(Decimals form) {
    return new Column(name, type, modifier, generated, form);
  }
}

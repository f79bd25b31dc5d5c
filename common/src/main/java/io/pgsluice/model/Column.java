package io.pgsluice.model;

import org.jspecify.annotations.Nullable;

/**
 * A column as it travels.
 *
 * @param type the OID of a built-in type: a domain's base type, and text for any other
 * @param modifier the type modifier as Postgres encodes it, or -1
 * @param decimals for a numeric column that is not to appear as its modifier says
 * @param number its attribute number, which a rename keeps; 0 for another source's field
 * @param fill its value in the rows that are older than it
 */
public record Column(
    String name,
    int type,
    int modifier,
    boolean generated,
    @Nullable Decimals decimals,
    int number,
    @Nullable String fill) {
  public Column(String name, int type, int modifier, boolean generated) {
    this(name, type, modifier, generated, null, 0, null);
  }

  public Column as(Decimals form) {
    return new Column(name, type, modifier, generated, form, number, fill);
  }

  public Column at(int attribute, @Nullable String olderRows) {
    return new Column(name, type, modifier, generated, decimals, attribute, olderRows);
  }

  public Column named(String other) {
    return new Column(other, type, modifier, generated, decimals, number, fill);
  }

  public boolean hasTypeOf(Column other) {
    return type == other.type && modifier == other.modifier;
  }
}

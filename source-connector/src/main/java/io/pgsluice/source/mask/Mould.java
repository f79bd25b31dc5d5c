package io.pgsluice.source.mask;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.type.BuiltinTypes;
import io.pgsluice.type.NumericSize;
import java.time.LocalDate;
import java.util.Arrays;

/**
 * What a column can hold.
 *
 * @param size the most characters, bits of an integer, or digits before the point
 * @param scale the digits after the point
 */
public record Mould(Family family, int size, int scale, boolean padded) {
  /** Types that masks treat alike. */
  public enum Family {
    TEXT,
    INTEGER,
    DECIMAL,
    DATE,
    TIMESTAMP,
    TIMESTAMPTZ,
    UUID,
    BYTES,
    BOOLEAN,
    JSON,
    ARRAY,
    OTHER
  }

  static final Mould ANY_TEXT = new Mould(Family.TEXT, Integer.MAX_VALUE, 0, false);

  /** Postgres adds it to a type's modifier. */
  private static final int HEADER = 4;

  public static Mould of(CatalogColumn column) {
    String type = BuiltinTypes.name(column.baseType());
    int modifier = column.baseModifier() - HEADER;
    return switch (type) {
      case "text" -> ANY_TEXT;
      case "varchar", "bpchar" ->
          modifier < 0 ? ANY_TEXT : new Mould(Family.TEXT, modifier, 0, type.equals("bpchar"));
      case "int2" -> new Mould(Family.INTEGER, Short.SIZE, 0, false);
      case "int4" -> new Mould(Family.INTEGER, Integer.SIZE, 0, false);
      case "int8" -> new Mould(Family.INTEGER, Long.SIZE, 0, false);
      // As many digits as each prints without an exponent.
      case "float4" -> new Mould(Family.DECIMAL, 6, 0, false);
      case "float8" -> new Mould(Family.DECIMAL, 15, 0, false);
      case "numeric" ->
          modifier < 0
              ? new Mould(Family.DECIMAL, Integer.MAX_VALUE, 0, false)
              : decimal(NumericSize.of(column.baseModifier()));
      case "date" -> plain(Family.DATE);
      case "timestamp" -> plain(Family.TIMESTAMP);
      case "timestamptz" -> plain(Family.TIMESTAMPTZ);
      case "uuid" -> plain(Family.UUID);
      case "bytea" -> plain(Family.BYTES);
      case "bool" -> plain(Family.BOOLEAN);
      case "json", "jsonb" -> plain(Family.JSON);
      default ->
          column.baseSql().matches("(.*\\.)?citext")
              ? ANY_TEXT
              : plain(column.baseSql().endsWith("[]") ? Family.ARRAY : Family.OTHER);
    };
  }

  public boolean is(Family... any) {
    return Arrays.asList(any).contains(family);
  }

  boolean holds(String text) {
    return text.length() <= size || text.codePointCount(0, text.length()) <= size;
  }

  boolean holds(long number) {
    return switch (family) {
      case INTEGER -> number == (number << (Long.SIZE - size)) >> (Long.SIZE - size);
      case DECIMAL -> number == 0 || Long.toString(Math.abs(number)).length() <= size;
      default -> is(Family.TEXT) && holds(Long.toString(number));
    };
  }

  /** Cut or padded, as Postgres would print it. */
  String fit(String text) {
    String cut = holds(text) ? text : text.substring(0, text.offsetByCodePoints(0, size));
    return padded ? cut + " ".repeat(size - cut.codePointCount(0, cut.length())) : cut;
  }

  String print(long number) {
    return is(Family.TEXT)
        ? fit(Long.toString(number))
        : number + (scale > 0 ? "." + "0".repeat(scale) : "");
  }

  String print(LocalDate date) {
    return switch (family) {
      case TIMESTAMP -> date + " 00:00:00";
      case TIMESTAMPTZ -> date + " 00:00:00+00";
      default -> is(Family.TEXT) ? fit(date.toString()) : date.toString();
    };
  }

  /** Padding is no part of a value. */
  String bare(String cell) {
    return padded ? cell.stripTrailing() : cell;
  }

  private static Mould decimal(NumericSize size) {
    return size.scale() < 0
        ? plain(Family.OTHER)
        : new Mould(Family.DECIMAL, size.precision() - size.scale(), size.scale(), false);
  }

  private static Mould plain(Family family) {
    return new Mould(family, 0, 0, false);
  }
}

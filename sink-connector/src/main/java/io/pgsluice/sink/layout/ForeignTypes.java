package io.pgsluice.sink.layout;

import static java.util.stream.Collectors.joining;

import io.pgsluice.model.Json;
import io.pgsluice.type.BuiltinTypes;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The types of the columns that other sources' fields get, and which of them can share a column.
 */
public final class ForeignTypes {
  public static final int BOOL = 16;
  public static final int BYTEA = 17;
  public static final int INT8 = 20;
  public static final int INT2 = 21;
  public static final int INT4 = 23;
  public static final int JSON = 114;
  public static final int FLOAT4 = 700;
  public static final int FLOAT8 = 701;
  public static final int DATE = 1082;
  public static final int TIME = 1083;
  public static final int TIMESTAMP = 1114;
  public static final int TIMESTAMPTZ = 1184;
  public static final int INTERVAL = 1186;
  public static final int TIMETZ = 1266;
  public static final int VARBIT = 1562;
  public static final int UUID = 2950;
  public static final int JSONB = 3802;

  /** In each, a type holds the values of those before it. */
  private static final List<List<Integer>> FAMILIES =
      List.of(
          List.of(INT2, INT4, INT8, BuiltinTypes.NUMERIC),
          List.of(INT2, FLOAT4, FLOAT8),
          List.of(INT4, FLOAT8),
          List.of(FLOAT4, FLOAT8, BuiltinTypes.NUMERIC),
          List.of(DATE, TIMESTAMP),
          List.of(JSONB, JSON));

  private ForeignTypes() {}

  /** The type that a column needs to hold these values too. A column is never turned into text. */
  public static OptionalInt widened(int column, int values) {
    if (column == values || column == BuiltinTypes.TEXT) {
      return OptionalInt.of(column);
    }
    return FAMILIES.stream()
        .filter(family -> family.contains(column) && family.contains(values))
        .mapToInt(family -> family.get(Math.max(family.indexOf(column), family.indexOf(values))))
        .findFirst();
  }

  /** A parsed JSON array as the text of a Postgres array. */
  public static String arrayText(@Nullable Object json) {
    if (json instanceof List<?> items) {
      return items.stream().map(ForeignTypes::arrayText).collect(joining(",", "{", "}"));
    }
    return json == null
        ? "NULL"
        : '"'
            + (json instanceof String text ? text : Json.write(json))
                .replace("\\", "\\\\")
                .replace("\"", "\\\"")
            + '"';
  }
}

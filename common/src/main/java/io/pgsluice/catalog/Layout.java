package io.pgsluice.catalog;

import io.pgsluice.model.Column;
import io.pgsluice.type.BuiltinTypes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The structure of a relation or a composite type. Fields of SQL come from Postgres, already
 * quoted.
 *
 * @param width how many columns it has ever had
 * @param condition what a partition's rows meet, if that is simple
 */
public record Layout(
    List<Attribute> columns,
    int width,
    @Nullable String partitionBy,
    @Nullable String bound,
    @Nullable String condition,
    List<String> parents) {
  /**
   * A column.
   *
   * @param stamp changes with its type or collation, and not with their names
   * @param local false if it only comes from a parent
   * @param fill its value in the rows that are older than it
   */
  public record Attribute(
      int number,
      String name,
      String type,
      long baseType,
      int baseModifier,
      String stamp,
      boolean local,
      @Nullable String collation,
      @Nullable String generation,
      @Nullable String expression,
      @Nullable String fill,
      @Nullable NotNull notNull) {
    public String typeSql() {
      return type + (collation == null ? "" : " COLLATE " + collation);
    }

    public Attribute withFill(@Nullable String other) {
      return new Attribute(
          number,
          name,
          type,
          baseType,
          baseModifier,
          stamp,
          local,
          collation,
          generation,
          expression,
          other,
          notNull);
    }

    /** As it travels in records. */
    public Column toColumn() {
      return BuiltinTypes.column(name, (int) baseType, baseModifier, generation != null);
    }
  }

  /** It has a name, and can be inherited, from Postgres 18 on. */
  public record NotNull(@Nullable String name, boolean local) {}

  public Layout {
    parents = Objects.requireNonNullElse(parents, List.of());
  }

  /** With the fill values that the columns had before, which a rewrite makes the source forget. */
  public Layout remembering(Layout earlier) {
    Map<Integer, Attribute> had =
        earlier.columns.stream().collect(Collectors.toMap(Attribute::number, column -> column));
    return new Layout(
        columns.stream()
            .map(
                column -> {
                  Attribute before = had.getOrDefault(column.number(), column);
                  return before.stamp().equals(column.stamp())
                      ? column.withFill(before.fill())
                      : column;
                })
            .toList(),
        width,
        partitionBy,
        bound,
        condition,
        parents);
  }
}

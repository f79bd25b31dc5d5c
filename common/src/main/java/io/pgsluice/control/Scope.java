package io.pgsluice.control;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of some partitions, and maybe more: those that meet every bound of some term. With
 * {@code outside} it is all other rows.
 */
public record Scope(List<List<Bound>> terms, boolean outside) {
  /**
   * A condition on the column with this attribute number.
   *
   * @param low the lowest value, if there is a limit
   * @param high the value above the highest, or the highest if {@code closed}
   * @param values the values, in place of a range
   * @param nulls whether null is among those
   */
  public record Bound(
      int column,
      @Nullable String low,
      @Nullable String high,
      boolean closed,
      @Nullable List<String> values,
      boolean nulls) {}

  public Scope or(@Nullable Scope other) {
    return other == null
        ? this
        : new Scope(Stream.concat(other.terms.stream(), terms.stream()).distinct().toList(), false);
  }
}

package io.pgsluice.control;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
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

  /** Ranges that touch are joined, since each term is evaluated for each row. */
  public static Scope of(Collection<List<Bound>> terms, boolean outside) {
    Set<List<Bound>> joined = new LinkedHashSet<>(terms);
    Map<List<?>, Bound> byLow = new HashMap<>();
    List<Bound> ranges =
        joined.stream()
            .filter(term -> term.size() == 1)
            .map(term -> term.get(0))
            .filter(bound -> bound.values() == null && !bound.closed())
            .toList();
    ranges.stream()
        .filter(range -> range.low() != null)
        .forEach(range -> byLow.put(Arrays.asList(range.column(), range.low()), range));
    Set<List<?>> highs =
        ranges.stream()
            .filter(range -> range.high() != null)
            .<List<?>>map(range -> Arrays.asList(range.column(), range.high()))
            .collect(Collectors.toSet());
    for (Bound first :
        ranges.stream()
            .filter(range -> !highs.contains(Arrays.asList(range.column(), range.low())))
            .toList()) {
      Bound last = first;
      for (Bound next = first;
          next != null;
          next = byLow.remove(Arrays.asList(last.column(), last.high()))) {
        last = next;
        joined.remove(List.of(next));
      }
      joined.add(List.of(new Bound(first.column(), first.low(), last.high(), false, null, false)));
    }
    return new Scope(List.copyOf(joined), outside);
  }

  /** Whether a sink can judge the bounds of each of its partitions. */
  public boolean bounded() {
    return !terms.contains(List.<Bound>of());
  }

  public List<Integer> columns() {
    return terms.stream().flatMap(List::stream).map(Bound::column).distinct().toList();
  }

  public Scope or(@Nullable Scope other) {
    return other == null
        ? this
        : of(Stream.concat(other.terms.stream(), terms.stream()).toList(), false);
  }
}

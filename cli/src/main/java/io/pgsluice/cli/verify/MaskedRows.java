package io.pgsluice.cli.verify;

import io.pgsluice.model.Digest;
import io.pgsluice.model.Json;
import io.pgsluice.model.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The rows of a table that has masks, which only this machine can apply. So all are fetched, and
 * hashed here.
 *
 * @param asSent gives the columns that are compared, from a row of {@code rows} without its version
 * @param key the positions of the key among those
 */
record MaskedRows(Rows rows, UnaryOperator<Row> asSent, List<Integer> key) implements End {
  @Override
  public Map<Integer, Sum> sums(String rangeSql, int buckets) {
    long[] counts = new long[buckets];
    long[] hashes = new long[buckets];
    each(
        rangeSql,
        (id, seen) -> {
          counts[bucket(id, buckets)]++;
          hashes[bucket(id, buckets)] += Long.parseLong(seen.hash());
        });
    return IntStream.range(0, buckets)
        .filter(i -> counts[i] > 0)
        .boxed()
        .collect(Collectors.toMap(i -> i, i -> new Sum(counts[i], Long.toString(hashes[i]))));
  }

  @Override
  public Map<String, Seen> in(String rangeSql, int buckets, List<Integer> wanted) {
    Set<Integer> chosen = Set.copyOf(wanted);
    return seen(List.of(rangeSql), id -> chosen.contains(bucket(id, buckets)));
  }

  @Override
  public Map<String, Seen> find(Map<String, List<String>> keys) {
    return keys.isEmpty()
        ? Map.of()
        : seen(rows.keyTypes().isEmpty() ? List.of("true") : rows.among(keys), keys::containsKey);
  }

  private Map<String, Seen> seen(List<String> conditions, Predicate<String> wanted) {
    Map<String, Seen> found = new HashMap<>();
    conditions.forEach(
        condition ->
            each(
                condition,
                (id, seen) -> {
                  if (wanted.test(id)) {
                    found.merge(id, seen, MaskedRows::together);
                  }
                }));
    return found;
  }

  private void each(String conditionSql, BiConsumer<String, Seen> out) {
    List<Integer> columns = IntStream.range(0, rows.columns().size()).boxed().toList();
    rows.stream(
        conditionSql,
        fetched -> {
          Row row = asSent.apply(fetched.pick(columns));
          String hash =
              Long.toString(Long.parseLong(Digest.of(Json.write(row.copyOfCells()), 14), 16));
          List<String> cells =
              key.stream().map(column -> Objects.requireNonNullElse(row.cell(column), "")).toList();
          out.accept(
              key.isEmpty() ? hash : Json.write(cells),
              new Seen(cells, 1, hash, String.valueOf(fetched.cell(columns.size()))));
        });
  }

  private static Seen together(Seen one, Seen other) {
    BinaryOperator<String> sum =
        (first, second) -> Long.toString(Long.parseLong(first) + Long.parseLong(second));
    return new Seen(
        one.cells(),
        one.rows() + other.rows(),
        sum.apply(one.hash(), other.hash()),
        sum.apply(one.version(), other.version()));
  }

  private static int bucket(String id, int buckets) {
    return Integer.reverse(id.hashCode() * 0x9E3779B1) & (buckets - 1);
  }
}

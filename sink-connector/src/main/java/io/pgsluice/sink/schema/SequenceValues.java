package io.pgsluice.sink.schema;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.SequenceValue;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Keeps the last value that the source told of each sequence, and sets the target's to it. */
record SequenceValues(Workshop shop, String sink, String prefix) {
  /** {@code reshaped} are the keys of objects that this epoch has made or altered. */
  void apply(List<Barrier> barriers, Set<String> reshaped) {
    Set<String> due = new HashSet<>(reshaped);
    store(barriers).forEach(oid -> due.add(Item.tableKey(oid)));
    List<Item> sequences =
        due.stream()
            .flatMap(key -> shop.inventory().find(key).stream())
            .filter(item -> item.kind().sequence() && item.copy() != null && item.skipped() == null)
            .toList();
    if (sequences.isEmpty()) {
      return;
    }
    // A value can be ahead of the description that widens its range.
    shop.session()
        .texts(
            """
            select setval(seqrelid, least(greatest(value, seqmin), seqmax), called)::text
            from unnest(?::int8[], ?::int8[]) given (source_oid, target_oid) join pgsluice._sluice_sequences using (source_oid)
            join pg_sequence on seqrelid = target_oid::oid where sink = ? and prefix = ?\
            """,
            sequences.stream().mapToLong(Item::sourceOid).toArray(),
            sequences.stream().mapToLong(Item::oid).toArray(),
            sink,
            prefix);
  }

  /**
   * A zombie's barriers come late, so each value goes with its run's start and its batch. Returns
   * the OIDs of those that have changed.
   */
  private List<Long> store(List<Barrier> barriers) {
    Map<Long, Map.Entry<SequenceValue, Barrier>> latest = new HashMap<>();
    barriers.stream()
        .sorted(
            Comparator.comparingLong((Barrier barrier) -> barrier.runStart().millis())
                .thenComparingLong(barrier -> barrier.batch().number()))
        .forEach(
            barrier ->
                Objects.requireNonNullElse(barrier.sequences(), List.<SequenceValue>of())
                    .forEach(value -> latest.put(value.oid(), Map.entry(value, barrier))));
    List<Map.Entry<SequenceValue, Barrier>> told = List.copyOf(latest.values());
    return told.isEmpty()
        ? List.of()
        : shop.session()
            .query(
                """
                insert into pgsluice._sluice_sequences as s
                select ?, ?, id, value, called::bool, array[run, batch] from unnest(?::int8[], ?::int8[], ?::int[], ?::int8[], ?::int8[]) t (id, value, called, run, batch)
                on conflict (sink, prefix, source_oid) do update set (value, called, read_at) = (excluded.value, excluded.called, excluded.read_at)
                where s.read_at < excluded.read_at and (s.value, s.called) <> (excluded.value, excluded.called) returning source_oid\
                """,
                row -> row.getLong(1),
                sink,
                prefix,
                told.stream().mapToLong(entry -> entry.getKey().oid()).toArray(),
                told.stream().mapToLong(entry -> entry.getKey().value()).toArray(),
                told.stream().mapToInt(entry -> entry.getKey().called() ? 1 : 0).toArray(),
                told.stream().mapToLong(entry -> entry.getValue().runStart().millis()).toArray(),
                told.stream().mapToLong(entry -> entry.getValue().batch().number()).toArray());
  }
}

package io.pgsluice.sink.stage;

import static java.util.Objects.requireNonNull;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Each partition's progress, which is as durable as the stage, and its marker, which is as durable
 * as the rows.
 */
public record Offsets(Session session, String sink) {
  private static final String GIVEN =
      "unnest(?::text[], ?::int[], ?::int8[]) given (topic, partition, next_offset)";

  public Map<Partition, Long> progress() {
    return read(
        session,
        "select topic, partition, next_offset from pgsluice._sluice_progress where sink = ?",
        sink);
  }

  /** Gives those that have no progress their marker, else 0. */
  void restore(Set<Partition> partitions) {
    session.update(
        """
        insert into pgsluice._sluice_progress
        select sink, topic, partition, coalesce(next_offset, 0)
        from (select ?::text, * from unnest(?::text[], ?::int[])) p (sink, topic, partition)
          left join pgsluice._sluice_loads using (sink, topic, partition)
        order by topic, partition on conflict do nothing\
        """,
        sink,
        Partition.topics(partitions),
        Partition.numbers(partitions));
  }

  /** Compare-and-set. Within a transaction, which a failure must roll back. */
  void advance(Map<Partition, Long> next, Map<Partition, Long> expected) {
    Set<Partition> partitions = next.keySet();
    long advanced =
        session.update(
            """
            update pgsluice._sluice_progress p set next_offset = given.next_offset
            from unnest(?::text[], ?::int[], ?::int8[], ?::int8[]) given (topic, partition, expected, next_offset)
            where (p.sink, p.topic, p.partition, p.next_offset) = (?, given.topic, given.partition, given.expected)\
            """,
            Partition.topics(partitions),
            Partition.numbers(partitions),
            offsets(partitions, expected),
            offsets(partitions, next),
            sink);
    if (advanced != partitions.size()) {
      throw SluiceException.retriable(
          "Another task, or a crash of the target, moved a partition's progress");
    }
  }

  public void mark(Map<Partition, Long> markers) {
    update(
        "insert into pgsluice._sluice_loads as l select sink, given.* from (select ?::text) s"
            + " (sink), "
            + GIVEN
            + " on conflict (sink, topic, partition) do update set next_offset ="
            + " excluded.next_offset where l.next_offset <> excluded.next_offset",
        markers);
  }

  /** Within a transaction: has the partitions staged from other offsets, earlier or later. */
  public void move(Map<Partition, Long> next) {
    restore(next.keySet());
    String join = " where (t.sink, t.topic, t.partition) = (s.sink, given.topic, given.partition)";
    String given = " (select ?::text) s (sink), " + GIVEN;
    update(
        "update pgsluice._sluice_progress t set next_offset = given.next_offset from"
            + given
            + join,
        next);
    update(
        "delete from pgsluice._sluice_stage t using"
            + given
            + join
            + " and first_offset >= given.next_offset",
        next);
    Map<Partition, Long> markers = new HashMap<>(next);
    markers.putAll(new StagedData(session, sink).lowestStaged(next.keySet()));
    mark(markers);
  }

  /** Within a transaction: has every partition staged from its start. */
  public void clear() {
    for (String table : List.of("progress", "stage", "loads")) {
      session.update("delete from pgsluice._sluice_" + table + " where sink = ?", sink);
    }
  }

  static Map<Partition, Long> read(Session session, String query, Object... parameters) {
    Map<Partition, Long> offsets = new HashMap<>();
    session
        .query(
            query,
            row -> Map.entry(new Partition(row.getString(1), row.getInt(2)), row.getLong(3)),
            parameters)
        .forEach(entry -> offsets.put(entry.getKey(), entry.getValue()));
    return offsets;
  }

  private void update(String sql, Map<Partition, Long> given) {
    Set<Partition> partitions = given.keySet();
    session.update(
        sql,
        sink,
        Partition.topics(partitions),
        Partition.numbers(partitions),
        offsets(partitions, given));
  }

  private static long[] offsets(Set<Partition> partitions, Map<Partition, Long> offsets) {
    return partitions.stream()
        .mapToLong(partition -> requireNonNull(offsets.get(partition)))
        .toArray();
  }
}

package io.pgsluice.sink.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.model.Json;
import io.pgsluice.postgres.Session;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An epoch's side of the stage. */
public record StagedData(Session session, String sink) {
  private static final int MOST_BARRIERS = 500;

  static Map<Partition, Long> progress(Session session, String sink) {
    Map<Partition, Long> progress = new HashMap<>();
    session
        .query(
            "select topic, partition, next_offset from pgsluice._sluice_progress where sink = ?",
            row -> Map.entry(new Partition(row.getString(1), row.getInt(2)), row.getLong(3)),
            sink)
        .forEach(entry -> progress.put(entry.getKey(), entry.getValue()));
    return progress;
  }

  static String[] topics(Collection<Partition> partitions) {
    return partitions.stream().map(Partition::topic).toArray(String[]::new);
  }

  static int[] numbers(Collection<Partition> partitions) {
    return partitions.stream().mapToInt(Partition::number).toArray();
  }

  public Map<Partition, Long> progress() {
    return progress(session, sink);
  }

  /** The oldest barriers that no epoch has taken, in order. */
  public List<Barrier> barriers(String controlTopic) {
    return session.query(
        """
        select payload from pgsluice._sluice_stage
        where sink = ? and topic = ? and partition = 0 and definition = '' order by first_offset limit ?\
        """,
        row -> Json.read(new String(row.getBytes(1), UTF_8), Barrier.class),
        sink,
        controlTopic,
        MOST_BARRIERS);
  }

  /** The row segments of these batches, in each partition's order. */
  public List<Segment> segments(List<BatchId> batches) {
    return session.query(
        """
        select topic, partition, first_offset, run, batch, definition
        from unnest(?::text[], ?::int8[]) wanted (run, batch) join pgsluice._sluice_stage using (run, batch)
        where sink = ? and definition <> '' order by first_offset\
        """,
        row ->
            new Segment(
                new Partition(row.getString(1), row.getInt(2)),
                row.getLong(3),
                new BatchId(row.getString(4), row.getLong(5)),
                row.getString(6)),
        runs(batches),
        batchNumbers(batches),
        sink);
  }

  public byte[] payload(Segment segment) {
    return session
        .query(
            "select payload from pgsluice._sluice_stage where (sink, topic, partition,"
                + " first_offset) = (?, ?, ?, ?)",
            row -> row.getBytes(1),
            sink,
            segment.partition().topic(),
            segment.partition().number(),
            segment.firstOffset())
        .get(0);
  }

  /** Deletes everything of each run up to its given batch, barriers and late repeats included. */
  public void purge(List<BatchId> lastBatches) {
    session.update(
        """
        delete from pgsluice._sluice_stage s using unnest(?::text[], ?::int8[]) taken (run, batch)
        where sink = ? and s.run = taken.run and s.batch <= taken.batch\
        """,
        runs(lastBatches),
        batchNumbers(lastBatches),
        sink);
  }

  /**
   * Deletes the batches of a prefix's replaced runs whose barriers have not come within an hour.
   */
  public void purgeOrphans(String prefix, String liveRun) {
    session.update(
        """
        delete from pgsluice._sluice_stage
        where sink = ? and run <> ? and definition <> '' and staged_at < now() - interval '1 hour'
          and substring(topic from '^(.*)[.][^.]*[.][^.]*$') = ?\
        """,
        sink,
        liveRun,
        prefix);
  }

  /** Sets each partition's marker to its lowest offset still staged, else to its progress. */
  public void mark(Set<Partition> partitions) {
    session.update(
        """
        insert into pgsluice._sluice_loads as l
        select sink, topic, partition, coalesce(
          (select min(first_offset) from pgsluice._sluice_stage s where (s.sink, s.topic, s.partition) = (p.sink, p.topic, p.partition)),
          next_offset)
        from unnest(?::text[], ?::int[]) wanted (topic, partition) join pgsluice._sluice_progress p using (topic, partition)
        where sink = ?
        on conflict (sink, topic, partition) do update set next_offset = excluded.next_offset
        where l.next_offset <> excluded.next_offset\
        """,
        topics(partitions),
        numbers(partitions),
        sink);
  }

  /** These tables turn over faster than autovacuum comes round. */
  public void vacuum() {
    session.execute(
        "vacuum (skip_locked, truncate false, index_cleanup on) pgsluice._sluice_stage,"
            + " pgsluice._sluice_progress, pgsluice._sluice_loads, pgsluice._sluice_fence");
  }

  private static String[] runs(List<BatchId> batches) {
    return batches.stream().map(BatchId::run).toArray(String[]::new);
  }

  private static long[] batchNumbers(List<BatchId> batches) {
    return batches.stream().mapToLong(BatchId::number).toArray();
  }
}

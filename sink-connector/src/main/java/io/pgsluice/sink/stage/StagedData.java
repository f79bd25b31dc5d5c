package io.pgsluice.sink.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Json;
import io.pgsluice.postgres.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An epoch's side of the stage. */
public record StagedData(Session session, String sink) {
  private static final int MOST_BARRIERS = 500;

  /** The oldest barriers that no epoch has taken, in order. */
  public List<StagedBarrier> barriers(String controlTopic, long fromOffset) {
    return session.query(
        """
        select first_offset, payload from pgsluice._sluice_stage
        where sink = ? and topic = ? and partition = 0 and first_offset >= ? and definition = '' order by first_offset limit ?\
        """,
        row ->
            new StagedBarrier(
                row.getLong(1), Json.read(new String(row.getBytes(2), UTF_8), Barrier.class)),
        sink,
        controlTopic,
        fromOffset,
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
        StagedData::segment,
        runs(batches),
        batchNumbers(batches),
        sink);
  }

  /**
   * The oldest segments that have no barriers, in each partition's order, up to about this size.
   */
  public List<Segment> foreignSegments(Collection<String> exceptTopics, long bytes) {
    return session.query(
        """
        select * from (
          select topic, partition, first_offset, run, batch, definition,
            sum(octet_length(payload)) over (order by place, topic, partition) - octet_length(payload) as earlier,
            row_number() over (order by place, topic, partition) as taken
          from (
            select *, row_number() over (partition by topic, partition order by first_offset) as place
            from pgsluice._sluice_stage where sink = ? and run = '' and topic <> all (?::text[])) numbered) staged
        where earlier <= ? and taken <= 20000 order by first_offset\
        """,
        StagedData::segment,
        sink,
        exceptTopics.toArray(String[]::new),
        bytes);
  }

  public Set<Partition> foreignPartitions() {
    return Set.copyOf(
        session.query(
            "select distinct topic, partition from pgsluice._sluice_stage where sink = ? and run ="
                + " ''",
            row -> new Partition(row.getString(1), row.getInt(2)),
            sink));
  }

  public boolean holdsForeign(Collection<String> exceptTopics) {
    return session.test(
        "select true from pgsluice._sluice_stage where sink = ? and run = '' and topic <> all"
            + " (?::text[]) limit 1",
        sink,
        exceptTopics.toArray(String[]::new));
  }

  public void delete(List<Segment> segments) {
    List<Partition> partitions = segments.stream().map(Segment::partition).toList();
    session.update(
        """
        delete from pgsluice._sluice_stage s
        using unnest(?::text[], ?::int[], ?::int8[]) taken (topic, partition, first_offset)
        where (s.sink, s.topic, s.partition, s.first_offset) = (?, taken.topic, taken.partition, taken.first_offset)\
        """,
        Partition.topics(partitions),
        Partition.numbers(partitions),
        segments.stream().mapToLong(Segment::firstOffset).toArray(),
        sink);
  }

  public byte[] payload(Segment segment) {
    return session
        .first(
            "select payload from pgsluice._sluice_stage where (sink, topic, partition,"
                + " first_offset) = (?, ?, ?, ?)",
            row -> row.getBytes(1),
            sink,
            segment.partition().topic(),
            segment.partition().number(),
            segment.firstOffset())
        .orElseThrow(() -> SluiceException.retriable("A partition is being staged again"));
  }

  public void purge(Collection<BatchId> lastBatches) {
    session.update(
        """
        delete from pgsluice._sluice_stage s using unnest(?::text[], ?::int8[]) taken (run, batch)
        where sink = ? and s.run = taken.run and s.batch <= taken.batch\
        """,
        runs(lastBatches),
        batchNumbers(lastBatches),
        sink);
  }

  public void purgeOrphans(String prefix, String liveRun, Instant stagedBefore) {
    session.update(
        """
        delete from pgsluice._sluice_stage
        where sink = ? and run not in (?, '') and definition <> '' and staged_at < to_timestamp(?::int8)
          and substring(topic from '^(.*)[.][^.]*[.][^.]*$') = ?\
        """,
        sink,
        liveRun,
        stagedBefore.getEpochSecond(),
        prefix);
  }

  public Map<Partition, Long> lowestStaged(Set<Partition> partitions) {
    return Offsets.read(
        session,
        """
        select wanted.*, first_offset from unnest(?::text[], ?::int[]) wanted (topic, partition), lateral (
          select first_offset from pgsluice._sluice_stage s
          where (s.sink, s.topic, s.partition) = (?, wanted.topic, wanted.partition) order by first_offset limit 1) lowest\
        """,
        Partition.topics(partitions),
        Partition.numbers(partitions),
        sink);
  }

  /** These tables turn over faster than autovacuum comes round. */
  public void vacuum() {
    session.execute(
        "vacuum (skip_locked, truncate false, index_cleanup on) pgsluice._sluice_stage,"
            + " pgsluice._sluice_progress, pgsluice._sluice_loads, pgsluice._sluice_fence,"
            + " pgsluice._sluice_streams");
  }

  private static Segment segment(ResultSet row) throws SQLException {
    return new Segment(
        new Partition(row.getString(1), row.getInt(2)),
        row.getLong(3),
        new BatchId(row.getString(4), row.getLong(5)),
        row.getString(6));
  }

  private static String[] runs(Collection<BatchId> batches) {
    return batches.stream().map(BatchId::run).toArray(String[]::new);
  }

  private static long[] batchNumbers(Collection<BatchId> batches) {
    return batches.stream().mapToLong(BatchId::number).toArray();
  }
}

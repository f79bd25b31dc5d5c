package io.pgsluice.sink.stage;

import static java.util.Objects.requireNonNull;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.ByteSink;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.ledger.Definitions;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Stages segments with COPY, in one transaction with the compare-and-set of their partitions'
 * progress.
 */
public final class PostgresStageWriter implements StageWriter {
  private static final byte[] BINARY_HEADER = {
    'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0, 0, 0, 0, 0, 0, 0, 0, 0
  };

  private final SessionHolder target;
  private final String sink;
  private final Definitions definitions = new Definitions();

  public PostgresStageWriter(SessionHolder target, String sink) {
    this.target = target;
    this.sink = sink;
  }

  @Override
  public Map<Partition, Long> claim(Set<Partition> partitions) {
    Map<Partition, Long> progress = StagedData.progress(target.get(), sink);
    if (!progress.keySet().containsAll(partitions)) {
      target
          .get()
          .update(
              """
              insert into pgsluice._sluice_progress
              select sink, topic, partition, coalesce(next_offset, 0)
              from (select ?::text, * from unnest(?::text[], ?::int[])) p (sink, topic, partition)
              left join pgsluice._sluice_loads using (sink, topic, partition)
              order by topic, partition on conflict do nothing\
              """,
              sink,
              StagedData.topics(partitions),
              StagedData.numbers(partitions));
      progress = StagedData.progress(target.get(), sink);
    }
    progress.keySet().retainAll(partitions);
    return progress;
  }

  @Override
  public Optional<TableDefinition> definition(String id) {
    return definitions.find(target.get(), id);
  }

  @Override
  public void write(Load load, Map<Partition, Long> expected) {
    Session session = target.get();
    Set<Partition> partitions = load.nextOffsets().keySet();
    session.transaction(
        () -> {
          long advanced =
              session.update(
                  """
                  update pgsluice._sluice_progress p set next_offset = given.next_offset
                  from unnest(?::text[], ?::int[], ?::int8[], ?::int8[]) given (topic, partition, expected, next_offset)
                  where (p.sink, p.topic, p.partition, p.next_offset) = (?, given.topic, given.partition, given.expected)\
                  """,
                  StagedData.topics(partitions),
                  StagedData.numbers(partitions),
                  offsets(partitions, expected),
                  offsets(partitions, load.nextOffsets()),
                  sink);
          if (advanced != partitions.size()) {
            throw SluiceException.retriable(
                "Another task, or a crash of the target, moved a partition's progress");
          }
          load.definitions().forEach(definition -> Definitions.store(session, definition));
          if (!load.segments().isEmpty()) {
            session.copyIn(
                "copy pgsluice._sluice_stage (sink, topic, partition, first_offset, run, batch,"
                    + " definition, payload) from stdin (format binary)",
                binary(load));
          }
          return true;
        });
  }

  private ByteSink binary(Load load) {
    ByteSink out = new ByteSink().put(BINARY_HEADER, 0, BINARY_HEADER.length);
    for (Load.Filled filled : load.segments()) {
      Segment segment = filled.segment();
      out.putShort(8)
          .putSized(sink)
          .putSized(segment.partition().topic())
          .putInt(Integer.BYTES)
          .putInt(segment.partition().number())
          .putInt(Long.BYTES)
          .putLong(segment.firstOffset())
          .putSized(segment.batch().run())
          .putInt(Long.BYTES)
          .putLong(segment.batch().number())
          .putSized(segment.definition())
          .putSized(filled.payload().array(), filled.payload().size());
    }
    return out.putShort(-1);
  }

  private static long[] offsets(Set<Partition> partitions, Map<Partition, Long> offsets) {
    return partitions.stream()
        .mapToLong(partition -> requireNonNull(offsets.get(partition)))
        .toArray();
  }
}

package io.pgsluice.sink.stage;

import io.pgsluice.model.ByteSink;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.ledger.Definitions;
import io.pgsluice.sink.ledger.Reports;
import java.util.ArrayList;
import java.util.List;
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
    Offsets offsets = new Offsets(target.get(), sink);
    Map<Partition, Long> progress = offsets.progress();
    if (!progress.keySet().containsAll(partitions)) {
      offsets.restore(partitions);
      progress = offsets.progress();
    }
    progress.keySet().retainAll(partitions);
    return progress;
  }

  @Override
  public Optional<TableDefinition> definition(String id) {
    return definitions.find(target.get(), id);
  }

  @Override
  public boolean ours(String topic) {
    return Definitions.cover(target.get(), topic);
  }

  @Override
  public boolean holdsForeign() {
    return new StagedData(target.get(), sink).holdsForeign(List.of());
  }

  @Override
  public void write(Load load, Map<Partition, Long> expected) {
    Session session = target.get();
    session.transaction(
        () -> {
          new Offsets(session, sink).advance(load.nextOffsets(), expected);
          load.reports()
              .forEach(
                  report ->
                      new Reports(session, sink, report.prefix())
                          .post(Reports.Reporter.SOURCE, report.message()));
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

  @Override
  public void rewind(Partition partition, long offset) {
    Session session = target.get();
    session.transaction(
        () -> {
          new Offsets(session, sink).move(Map.of(partition, offset));
          return true;
        });
  }

  private List<ByteSink> binary(Load load) {
    List<ByteSink> parts = new ArrayList<>();
    parts.add(new ByteSink().put(BINARY_HEADER));
    for (Load.Filled filled : load.segments()) {
      Segment segment = filled.segment();
      parts.add(
          new ByteSink()
              .putShort(8)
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
              .putInt(filled.payload().size()));
      parts.add(filled.payload());
    }
    parts.add(new ByteSink().putShort(-1));
    return parts;
  }
}

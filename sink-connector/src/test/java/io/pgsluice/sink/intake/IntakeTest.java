package io.pgsluice.sink.intake;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.config.Problems;
import io.pgsluice.control.BatchId;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.stage.Load;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.Segment;
import io.pgsluice.sink.stage.StageWriter;
import io.pgsluice.wire.ControlRecords;
import java.lang.reflect.Proxy;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.junit.jupiter.api.Test;

class IntakeTest {
  private static final TopicPartition ROWS = new TopicPartition("p.public.t", 0);
  private static final TopicPartition CONTROL = new TopicPartition("p.control", 0);
  private static final TableDefinition TABLE =
      TableDefinition.of(new TableName("public", "t"), ROWS.topic(), List.of(), List.of());

  private final Map<String, TableDefinition> definitions = new HashMap<>();
  private final List<Segment> staged = new ArrayList<>();
  private final List<String> calls = new ArrayList<>();
  private final Intake intake =
      new Intake(
          new SinkConfig(Map.of("topics.regex", "p\\..*"), new Problems()),
          new ListedStage(),
          (SinkTaskContext)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {SinkTaskContext.class},
                  (proxy, method, arguments) -> calls.add(method.getName())),
          (record, cause) -> {
            throw cause;
          },
          new Overlap(Runnable::run, Integer.MAX_VALUE),
          InstantSource.system());

  @Test
  void partitionThatWaitsThroughARebalanceIsResumed() {
    intake.open(List.of(ROWS));
    intake.put(List.of(row()));
    assertThat(calls).containsExactly("pause", "offset");
    assertThat(staged).isEmpty();

    intake.close(List.of(ROWS));
    intake.put(List.of());
    intake.open(List.of(ROWS));
    definitions.put(TABLE.id(), TABLE);
    intake.put(List.of());

    assertThat(calls).contains("resume");
  }

  @Test
  void rowJustAheadOfItsDefinitionIsStagedWithNoSeek() {
    intake.open(List.of(ROWS, CONTROL));
    intake.put(List.of(row(), record(CONTROL, ControlRecords.of(TABLE))));

    assertThat(staged)
        .containsExactly(
            new Segment(new Partition(ROWS.topic(), 0), 0, new BatchId("r", 1), TABLE.id()));
    assertThat(calls).isEmpty();
  }

  private static SinkRecord row() {
    return record(
        ROWS,
        Map.of(
            "sluice",
            "v1:" + TABLE.id() + ":r:1:0",
            "op",
            "r",
            "after",
            Map.of(),
            "source",
            Map.of("name", "p", "lsn", 1)));
  }

  private static SinkRecord record(TopicPartition partition, Object value) {
    return new SinkRecord(partition.topic(), 0, null, null, null, value, 0);
  }

  private final class ListedStage implements StageWriter {
    @Override
    public boolean ours(String topic) {
      return true;
    }

    @Override
    public boolean holdsForeign() {
      return false;
    }

    @Override
    public Map<Partition, Long> claim(Set<Partition> partitions) {
      return partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> 0L));
    }

    @Override
    public Optional<TableDefinition> definition(String id) {
      return Optional.ofNullable(definitions.get(id));
    }

    @Override
    public void rewind(Partition partition, long offset) {
      throw new AssertionError("No offset fell");
    }

    @Override
    public void write(Load load, Map<Partition, Long> expected) {
      load.definitions().forEach(definition -> definitions.put(definition.id(), definition));
      load.segments().forEach(filled -> staged.add(filled.segment()));
    }
  }
}

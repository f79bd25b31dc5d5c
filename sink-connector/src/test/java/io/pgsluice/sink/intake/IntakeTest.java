package io.pgsluice.sink.intake;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.config.Problems;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.stage.Load;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.StageWriter;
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
  private static final TopicPartition PARTITION = new TopicPartition("p.public.t", 0);

  private final Map<String, TableDefinition> definitions = new HashMap<>();
  private final List<String> calls = new ArrayList<>();

  @Test
  void partitionThatWaitsThroughARebalanceIsResumed() {
    SinkTaskContext consumer =
        (SinkTaskContext)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SinkTaskContext.class},
                (proxy, method, arguments) -> calls.add(method.getName()));
    Intake intake =
        new Intake(
            new SinkConfig(Map.of("topics.regex", "p\\..*"), new Problems()),
            new EmptyStage(),
            consumer,
            InstantSource.system());
    intake.open(List.of(PARTITION));
    intake.put(
        List.of(
            new SinkRecord(
                PARTITION.topic(),
                0,
                null,
                null,
                null,
                Map.of("sluice", "v1:d:r:1:0", "source", Map.of("name", "p")),
                0)));
    assertThat(calls).containsExactly("pause", "offset");

    intake.close(List.of(PARTITION));
    intake.put(List.of());
    intake.open(List.of(PARTITION));
    definitions.put(
        "d",
        TableDefinition.of(new TableName("public", "t"), PARTITION.topic(), List.of(), List.of()));
    intake.put(List.of());
    assertThat(calls).contains("resume");
  }

  private final class EmptyStage implements StageWriter {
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
      throw new AssertionError("Nothing can be staged without its definition");
    }
  }
}

package io.pgsluice.harness.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.control.Barrier;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.sink.stage.Load;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.StageWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Stands in for a task's side of the stage. */
record MemoryStage(TargetState target, Fate fate) implements StageWriter {
  @Override
  public Map<Partition, Long> claim(Set<Partition> partitions) {
    Map<Partition, Long> claimed = new HashMap<>();
    for (Partition partition : partitions) {
      claimed.put(
          partition,
          target.progress.computeIfAbsent(
              partition, missing -> target.markers.getOrDefault(partition, 0L)));
    }
    return claimed;
  }

  @Override
  public Optional<TableDefinition> definition(String id) {
    return Optional.ofNullable(target.definitions.get(id));
  }

  @Override
  public boolean ours(String topic) {
    return target.definitions.values().stream()
        .anyMatch(definition -> definition.topic().equals(topic));
  }

  @Override
  public boolean holdsForeign() {
    return target.stage.stream().anyMatch(staged -> staged.segment().foreign());
  }

  @Override
  public void write(Load load, Map<Partition, Long> expected) {
    if (!load.nextOffsets().keySet().stream()
        .allMatch(partition -> expected.get(partition).equals(target.progress.get(partition)))) {
      throw SluiceException.retriable("The progress has moved");
    }
    new Commits(fate).before();
    target.progress.putAll(load.nextOffsets());
    load.definitions().forEach(definition -> target.definitions.put(definition.id(), definition));
    for (Load.Filled filled : load.segments()) {
      byte[] payload = Arrays.copyOf(filled.payload().array(), filled.payload().size());
      Barrier barrier =
          filled.segment().definition().isEmpty()
              ? Json.read(new String(payload, UTF_8), Barrier.class)
              : null;
      target.stage.add(new TargetState.Staged(filled.segment(), payload, barrier, fate.millis()));
    }
    new Commits(fate).after();
  }

  @Override
  public void rewind(Partition partition, long offset) {
    Guarantee.ONCE.require(
        fate.injected().contains(Fault.TOPIC_MADE_AGAIN),
        () -> partition + " is taken for a new topic");
    target.stage.removeIf(
        staged ->
            staged.segment().partition().equals(partition)
                && staged.segment().firstOffset() >= offset);
    target.progress.put(partition, offset);
    target.markers.merge(partition, offset, Math::min);
  }
}

package io.pgsluice.sink.stage;

import io.pgsluice.model.TableDefinition;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A task's side of the stage. */
public interface StageWriter {
  /**
   * The offset from which each partition is to be staged: its progress, else its marker, else 0.
   */
  Map<Partition, Long> claim(Set<Partition> partitions);

  Optional<TableDefinition> definition(String id);

  /** Whether a source of ours has announced a table on the topic. */
  boolean ours(String topic);

  /** Whether records that have no barriers await an epoch. */
  boolean holdsForeign();

  /**
   * Stages all of it or none. Fails, retriably, if a partition's progress is not the one expected.
   */
  void write(Load load, Map<Partition, Long> expected);

  /** Lowers a partition's progress, and drops what is staged from there on. */
  void rewind(Partition partition, long offset);
}

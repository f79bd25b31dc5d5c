package io.pgsluice.sink.apply;

import io.pgsluice.model.Change;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.wire.Stamp;

/** Where the rows that the target rejects go, if the user asked for that. */
public interface DeadLetters {
  /** {@code offset} is -1 for a row of a read, whose record is no longer known. */
  void add(Change change, Stamp stamp, Partition partition, long offset, RuntimeException cause);

  /** How many have ever been added. */
  long count();

  /** Waits until all that was added is in Kafka. */
  void flush();
}

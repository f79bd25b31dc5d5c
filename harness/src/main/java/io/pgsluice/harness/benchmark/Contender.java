package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Cluster;
import io.pgsluice.harness.stack.Replication;
import java.util.List;

/** A way to copy a database's tables and follow their changes. */
interface Contender {
  String name();

  /** The cluster that it runs on. */
  default Cluster cluster() {
    return new Cluster(1, false, false, Cluster.SMALL_HEAP_MIB, List.of());
  }

  /** Starts copying. */
  void start(Replication replication, Scenario scenario);

  /** Lets changes pile up in the source's log. */
  default void hold(Replication replication) {
    replication.connect().stop(replication.sourceName());
  }

  default void release(Replication replication) {
    replication.connect().resume(replication.sourceName());
  }

  /** Frees the slot, if closing the replication would not. */
  default void stop(Replication replication) {}
}

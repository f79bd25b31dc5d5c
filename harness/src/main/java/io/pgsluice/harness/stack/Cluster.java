package io.pgsluice.harness.stack;

import java.nio.file.Path;
import java.util.List;

/**
 * What a stack's Connect cluster is like.
 *
 * @param hasty whether it stores offsets and notices a dead member within seconds, which a stock
 *     worker does not
 * @param plugins folders of plugins besides ours
 * @param javaOptions for the workers
 * @param guarded whether the broker takes logins, and ACLs
 */
public record Cluster(
    int workers,
    boolean exactlyOnce,
    boolean hasty,
    int heapMib,
    List<Path> plugins,
    List<String> javaOptions,
    boolean guarded) {
  public static final int SMALL_HEAP_MIB = 512;

  public Cluster(int workers, boolean exactlyOnce, boolean hasty, int heapMib, List<Path> plugins) {
    this(workers, exactlyOnce, hasty, heapMib, plugins, List.of(), false);
  }

  /** One hasty worker. */
  public static Cluster small() {
    return new Cluster(1, false, true, SMALL_HEAP_MIB, List.of());
  }

  public Cluster withOptions(String... options) {
    return new Cluster(workers, exactlyOnce, hasty, heapMib, plugins, List.of(options), guarded);
  }

  public Cluster withLogins() {
    return new Cluster(workers, exactlyOnce, hasty, heapMib, plugins, javaOptions, true);
  }
}

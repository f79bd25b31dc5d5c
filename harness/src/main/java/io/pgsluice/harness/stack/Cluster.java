package io.pgsluice.harness.stack;

import java.nio.file.Path;
import java.util.List;

/**
 * What a stack's Connect cluster is like.
 *
 * @param hasty whether it stores offsets and notices a dead member within seconds, which a stock
 *     worker does not
 * @param plugins folders of plugins besides ours
 */
public record Cluster(
    int workers, boolean exactlyOnce, boolean hasty, int heapMib, List<Path> plugins) {
  public static final int SMALL_HEAP_MIB = 512;
}

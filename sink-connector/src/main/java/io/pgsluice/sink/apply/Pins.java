package io.pgsluice.sink.apply;

import io.pgsluice.sink.stage.Entry;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * Bounded: an entry that a writer keeps holds its whole segment in memory, however small it is
 * itself.
 */
public final class Pins {
  private static final long MOST_BYTES = 8 << 20;

  private final Set<byte[]> payloads = Collections.newSetFromMap(new IdentityHashMap<>());
  private long bytes;

  /** Returns whether there is room for more. */
  public boolean add(Entry entry) {
    byte[] payload = entry.packed().holder();
    bytes += payloads.add(payload) ? payload.length : 0;
    return bytes < MOST_BYTES;
  }

  public void clear() {
    payloads.clear();
    bytes = 0;
  }
}

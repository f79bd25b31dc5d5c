package io.pgsluice.source.order;

import io.pgsluice.model.Key;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Keys whose rows may lack unchanged cells at the sink, since they moved away from an unread key.
 */
final class KeyQueue {
  /** The queue is part of every resume point. */
  private static final int MAX_CHARS = 32 << 10;

  private final Set<Key> keys = new LinkedHashSet<>();
  private long chars;

  void add(Key key) {
    if (!overflowed() && keys.add(key)) {
      chars += size(key);
    }
  }

  void remove(Key key) {
    if (keys.remove(key)) {
      chars -= size(key);
    }
  }

  boolean contains(Key key) {
    return keys.contains(key);
  }

  boolean overflowed() {
    return chars > MAX_CHARS;
  }

  List<Key> keys() {
    return List.copyOf(keys);
  }

  boolean empty() {
    return keys.isEmpty();
  }

  private static long size(Key key) {
    return key.cells().stream().mapToLong(cell -> cell.length() + 6L).sum();
  }
}

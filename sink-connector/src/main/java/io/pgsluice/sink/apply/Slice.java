package io.pgsluice.sink.apply;

import io.pgsluice.sink.stage.Entry;
import java.util.ArrayList;
import java.util.List;

/** Entries that a writer gathers, up to a number and a size. */
final class Slice {
  private static final int MOST_ENTRIES = 20_000;

  record Pending(Entry entry, long sequence) {}

  private final List<Pending> entries = new ArrayList<>();
  private final Pins pins = new Pins();

  /** Returns whether there is room for more. */
  boolean add(Entry entry, long sequence) {
    entries.add(new Pending(entry, sequence));
    return pins.add(entry) && entries.size() < MOST_ENTRIES;
  }

  List<Pending> entries() {
    return entries;
  }

  void clear() {
    entries.clear();
    pins.clear();
  }
}

package io.pgsluice.model;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** Which committed transactions a query could see, as {@code pg_current_snapshot()} tells it. */
public record Snapshot(long xmax, Set<Long> running) {

  public static Snapshot parse(String text) {
    String[] parts = text.split(":", -1);
    return new Snapshot(
        Long.parseLong(parts[1]),
        Arrays.stream(parts[2].split(","))
            .filter(xid -> !xid.isEmpty())
            .map(Long::valueOf)
            .collect(Collectors.toUnmodifiableSet()));
  }

  /** The log's transaction ids have 32 bits, so one is placed by its distance from {@code xmax}. */
  public boolean sees(long xid) {
    int distance = (int) (xid - xmax);
    return distance < 0 && !running.contains(xmax + distance);
  }
}

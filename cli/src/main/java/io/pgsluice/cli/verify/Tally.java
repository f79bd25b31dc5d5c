package io.pgsluice.cli.verify;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One table while it is compared. */
final class Tally {
  private static final int MOST_DIFFERENCES = 1000;

  private static final int MOST_RESTLESS = 10_000;

  private final Pair pair;
  private final Map<String, Suspect> suspects = new HashMap<>();
  private final List<Comparison.Difference> differences = new ArrayList<>();
  private final Map<String, List<String>> restless = new HashMap<>();
  private long rows;
  private long busy;
  private @Nullable String unknown;

  Tally(Pair pair) {
    this.pair = pair;
  }

  Pair pair() {
    return pair;
  }

  int open() {
    return suspects.size();
  }

  boolean differs() {
    return !differences.isEmpty();
  }

  boolean settled() {
    return unknown != null || differences.size() >= MOST_DIFFERENCES;
  }

  void suspect(String id, Suspect suspect) {
    suspects.put(id, suspect);
  }

  void saw(long count) {
    rows = count;
  }

  /** Once the target has caught up. */
  void lookAgain() {
    Map<String, List<String>> keys = new HashMap<>();
    suspects.forEach((id, suspect) -> keys.put(id, suspect.cells()));
    Map<String, Seen> target = pair.target().find(keys);
    Map<String, Seen> source = pair.source().find(keys);
    suspects
        .entrySet()
        .removeIf(
            entry -> {
              Suspect.Finding finding =
                  entry
                      .getValue()
                      .look(
                          asWritten(target.getOrDefault(entry.getKey(), Seen.NOTHING)),
                          source.getOrDefault(entry.getKey(), Seen.NOTHING));
              if (finding == Suspect.Finding.DIFFERS && !settled()) {
                differences.add(difference(entry.getValue()));
              }
              return finding != Suspect.Finding.OPEN;
            });
  }

  /** Of the rows that kept changing, some are kept for when writes have stopped. */
  void giveUp(Predicate<Suspect> hopeless) {
    suspects
        .entrySet()
        .removeIf(
            entry -> {
              boolean gone = hopeless.test(entry.getValue());
              busy += gone ? 1 : 0;
              if (gone && restless.size() < MOST_RESTLESS) {
                restless.put(entry.getKey(), entry.getValue().cells());
              }
              return gone;
            });
  }

  /**
   * Whether those are the same at both ends, now that nothing writes and the target has caught up.
   */
  boolean equalAtRest() {
    Map<String, Seen> source = pair.source().find(restless);
    Map<String, Seen> target = pair.target().find(restless);
    return busy == restless.size()
        && restless.keySet().stream()
            .allMatch(
                id ->
                    source
                        .getOrDefault(id, Seen.NOTHING)
                        .sameRows(target.getOrDefault(id, Seen.NOTHING)));
  }

  void cannotTell(String reason) {
    unknown = reason;
    suspects.clear();
  }

  Comparison result() {
    if (unknown != null) {
      return Comparison.not(Comparison.Result.UNKNOWN, pair.table(), unknown);
    }
    Comparator<String> shortFirst =
        Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());
    return new Comparison(
        pair.table().name().toString(),
        differs() ? Comparison.Result.DIFFERS : Comparison.Result.EQUAL,
        null,
        rows,
        busy,
        differences.stream()
            .sorted(Comparator.comparing(difference -> difference.key().toString(), shortFirst))
            .toList(),
        settled());
  }

  private Comparison.Difference difference(Suspect suspect) {
    Map<String, String> key = new LinkedHashMap<>();
    pair.table()
        .keyColumns()
        .forEach(column -> key.put(column.name(), suspect.cells().get(key.size())));
    return new Comparison.Difference(suspect.kind(), key);
  }

  /** Each sync writes a row that differs again, which is no sign of a change at the source. */
  private Seen asWritten(Seen atTarget) {
    return pair.table().followsLog()
        ? atTarget
        : new Seen(atTarget.cells(), atTarget.rows(), atTarget.hash(), "");
  }
}

package io.pgsluice.cli.document;

import static java.util.stream.Collectors.joining;

import io.pgsluice.cli.report.Refusal;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** All that is wrong with some files, so that it can be told at once. */
final class Mistakes {
  private static final int MOST_SHOWN = 100;
  private final Set<Map.Entry<Place, String>> found = new LinkedHashSet<>();

  void add(Place place, String text) {
    found.add(Map.entry(place, text));
  }

  void throwIfAny() {
    if (!found.isEmpty()) {
      throw Refusal.badInput(
          found.stream()
                  .sorted(
                      Map.Entry.comparingByKey(
                          Comparator.comparing(Place::file).thenComparingInt(Place::line)))
                  .limit(MOST_SHOWN)
                  .map(mistake -> mistake.getKey() + ": " + mistake.getValue())
                  .collect(joining("\n"))
              + (found.size() > MOST_SHOWN
                  ? "\nThere are " + (found.size() - MOST_SHOWN) + " more."
                  : ""));
    }
  }
}

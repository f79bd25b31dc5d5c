package io.pgsluice.failure;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Keeps a message short however many things it is about. */
public final class Names {
  private static final int MOST = 5;

  private Names() {}

  public static String listed(List<String> names) {
    return names.stream().limit(MOST).collect(joining(", "))
        + (names.size() > MOST ? " and " + (names.size() - MOST) + " more" : "");
  }
}

package io.pgsluice.harness.trial;

import java.util.ArrayList;
import java.util.List;

/** A trial's command line. A mistake in it prints the usage and ends the program. */
final class Options {
  private final List<String> left;
  private final String usage;

  Options(String[] arguments, String usage) {
    this.left = new ArrayList<>(List.of(arguments));
    this.usage = usage;
  }

  long number(String name, long fallback) {
    int at = left.indexOf(name);
    if (at < 0 || at + 1 == left.size() || !left.get(at + 1).matches("[1-9]\\d{0,8}")) {
      return fallback;
    }
    left.remove(at);
    return Long.parseLong(left.remove(at));
  }

  boolean flag(String name) {
    return left.remove(name);
  }

  void refuseOthers() {
    if (!left.isEmpty()) {
      System.err.println("Cannot use " + String.join(" ", left) + "\nusage: bin/pgsluice " + usage);
      System.exit(2);
    }
  }
}

package io.pgsluice.harness.trial;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A trial's command line. A mistake in it prints the usage and ends the program. */
public final class Options {
  private final List<String> left;
  private final String usage;

  public Options(String[] arguments, String usage) {
    this.left = new ArrayList<>(List.of(arguments));
    this.usage = usage;
  }

  public long number(String name, long fallback) {
    int at = left.indexOf(name);
    if (at < 0 || at + 1 == left.size() || !left.get(at + 1).matches("[1-9]\\d{0,8}")) {
      return fallback;
    }
    left.remove(at);
    return Long.parseLong(left.remove(at));
  }

  /** Some of the choices, separated by commas. */
  public List<String> choices(String name, List<String> choices, List<String> fallback) {
    int at = left.indexOf(name);
    if (at < 0 || at + 1 == left.size() || !choices.containsAll(split(left.get(at + 1)))) {
      return fallback;
    }
    left.remove(at);
    return split(left.remove(at));
  }

  public boolean flag(String name) {
    return left.remove(name);
  }

  public void refuseOthers() {
    if (!left.isEmpty()) {
      System.err.println("Cannot use " + String.join(" ", left) + "\nusage: bin/pgsluice " + usage);
      System.exit(2);
    }
  }

  private static List<String> split(String list) {
    return List.of(list.toLowerCase(Locale.ROOT).strip().split("\\s*,\\s*", -1));
  }
}

package io.pgsluice.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.model.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Where a command runs. Reports go to {@code out}; progress and questions go to {@code err}.
 *
 * @param interactive whether a person reads and answers
 */
public record Terminal(
    PrintWriter out,
    PrintWriter err,
    InputStream in,
    boolean interactive,
    Map<String, String> environment) {
  /** Names come from databases, and must not steer the terminal. */
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n]]");

  public void print(String text) {
    print(out, text);
  }

  public void tell(String text) {
    print(err, text);
  }

  /** In green or red, on a terminal. */
  public void verdict(boolean good, String text) {
    out.println(
        coloured()
            ? (good ? "\033[32m" : "\033[31m") + harmless(text) + "\033[0m"
            : harmless(text));
    out.flush();
  }

  public void list(String title, List<String> items) {
    if (!items.isEmpty()) {
      print(title + ":");
      items.forEach(item -> print("  - " + item.replace("\n", "\n    ")));
    }
  }

  /** On one line. */
  public void json(Object report) {
    out.println(Json.write(report));
    out.flush();
  }

  public void clear() {
    out.print(interactive ? "\033[H\033[2J" : "");
  }

  public boolean coloured() {
    return interactive && variable("NO_COLOR").isEmpty();
  }

  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
  }

  /** Throws unless the user says yes. {@code instead} is how a script does that. */
  public void confirm(String question, String instead) {
    if (!interactive) {
      throw Refusal.badInput(question + " There is no terminal to ask at, so pass " + instead);
    }
    err.print(harmless(question) + " [y/N] ");
    err.flush();
    try {
      if (!String.valueOf(new BufferedReader(new InputStreamReader(in, UTF_8)).readLine())
          .matches("(?i)\\s*y(es)?\\s*")) {
        throw Refusal.found("Stopped, as you asked");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void print(PrintWriter to, String text) {
    to.println(harmless(text));
    to.flush();
  }

  private static String harmless(String text) {
    return CONTROL.matcher(text).replaceAll("\uFFFD");
  }
}

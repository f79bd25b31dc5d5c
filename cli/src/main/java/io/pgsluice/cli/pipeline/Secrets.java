package io.pgsluice.cli.pipeline;

import io.pgsluice.cli.report.Refusal;
import io.pgsluice.config.Settings;
import io.pgsluice.postgres.Dsn;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a secret from a reference to one, and resolves the references that this machine can. */
public record Secrets(Map<String, String> environment) {
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)(?!table\\.|mask\\.(?!key$))(.*[._])?(password|secret|token|jaas\\.config|user\\.info|keystore\\.key|mask\\.key|api\\.key|secret\\.(access\\.)?key)");
  private static final Pattern LITERAL_LOGIN =
      Pattern.compile("(?i)(password|secret)\\s*=\\s*+(?![\"']?\\$\\{)");

  private static final Pattern URL_LOGIN = Pattern.compile("://[^/:@\\s]*+:[^/@\\s]++@");

  public static boolean refers(String value) {
    return Settings.REFERENCE.matcher(value).find();
  }

  /** Whether the setting's value has a secret in the clear. */
  public static boolean exposes(String key, String value) {
    if (key.equals(Settings.DSN.name())) {
      // A password that is made of references changes with them.
      Optional<Map<String, String>> other = passwords(value, "2");
      return passwords(value, "1")
          .map(
              found ->
                  found.entrySet().stream()
                      .anyMatch(password -> other.orElseThrow().entrySet().contains(password)))
          .orElseGet(() -> !Settings.REFERENCE.matcher(value.strip()).matches());
    }
    return (SECRET.matcher(key).matches()
            && !value.isEmpty()
            && (!refers(value) || LITERAL_LOGIN.matcher(value).find()))
        || (key.matches(Settings.CONNECT_SETTINGS)
            && URL_LOGIN.matcher(Settings.REFERENCE.matcher(value).replaceAll("")).find());
  }

  /** Whether it is a reference in a setting that the command line has to read itself. */
  public static boolean hides(String key, String value) {
    return refers(value)
        && !key.equals(Settings.DSN.name())
        && !SECRET.matcher(key).matches()
        && !key.matches(Settings.CONNECT_SETTINGS);
  }

  public static String shown(String key, String value) {
    return exposes(key, value) ? "(secret)" : value;
  }

  /** Throws with what this machine lacks. */
  public String resolve(String value) {
    return Settings.REFERENCE
        .matcher(value)
        .replaceAll(reference -> Matcher.quoteReplacement(lookUp(reference)));
  }

  private String lookUp(MatchResult reference) {
    String key = reference.group(3);
    if (reference.group(1).equals("env")) {
      return Optional.ofNullable(environment.get(key))
          .orElseThrow(() -> Refusal.badInput(key + " is not set here"));
    }
    if (!reference.group(1).equals("file") || reference.group(2) == null) {
      throw Refusal.badInput("Only the worker can resolve " + reference.group());
    }
    Properties file = new Properties();
    try (Reader in = Files.newBufferedReader(Path.of(reference.group(2)))) {
      file.load(in);
    } catch (IOException | IllegalArgumentException e) {
      throw Refusal.badInput(reference.group(2) + " cannot be read here");
    }
    return Optional.ofNullable(file.getProperty(key))
        .orElseThrow(() -> Refusal.badInput(reference.group(2) + " has no " + key));
  }

  private static Optional<Map<String, String>> passwords(String dsn, String forReferences) {
    try {
      return Optional.of(
          Dsn.parse(Settings.REFERENCE.matcher(dsn).replaceAll(forReferences)).secrets());
    } catch (IllegalArgumentException notADsn) {
      return Optional.empty();
    }
  }
}

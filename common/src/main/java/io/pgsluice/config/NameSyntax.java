package io.pgsluice.config;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How settings spell the names of Postgres objects. */
final class NameSyntax {
  static final String PART = "(\"(?:[^\"]|\"\")++\"|[^\".,\\s]++(?: ++[^\".,\\s]++)*+)";
  private static final Pattern ITEM = Pattern.compile("(?:\"[^\"]*+\"?|[^\",\\r\\n])++");

  private NameSyntax() {}

  /** The parts of a list that commas or line ends separate. */
  static Stream<String> items(String text) {
    return ITEM.matcher(text).results().map(MatchResult::group).filter(item -> !item.isBlank());
  }

  static boolean wildcard(String part) {
    return !part.startsWith("\"") && part.contains("*");
  }

  static String unquoted(String part) {
    return part.startsWith("\"")
        ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
        : part;
  }

  static Pattern compile(String part) {
    if (part.startsWith("\"")) {
      return Pattern.compile(unquoted(part), Pattern.LITERAL);
    }
    if (!wildcard(part)) {
      return Pattern.compile(
          Pattern.quote(part) + "|" + Pattern.quote(part.toLowerCase(Locale.ROOT)));
    }
    return Pattern.compile(
        Arrays.stream(part.split("\\*+", -1)).map(Pattern::quote).collect(joining(".*")),
        Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL);
  }
}

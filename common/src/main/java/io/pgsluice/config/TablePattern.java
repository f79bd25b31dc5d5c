package io.pgsluice.config;

import static java.util.stream.Collectors.joining;

import io.pgsluice.model.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A table's name or a wildcard, as settings give it. The schema defaults to {@code public}. A name
 * stands for itself and, as in SQL, for its lower case, unless it is in double quotes. A wildcard
 * ignores letter case.
 */
public final class TablePattern {
  private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^\".,\\s]++(?: ++[^\".,\\s]++)*+)";
  private static final Pattern NAME =
      Pattern.compile("\\s*" + PART + "(?:\\s*\\.\\s*" + PART + ")?\\s*");
  private static final Pattern ITEM = Pattern.compile("(?:\"[^\"]*+\"?|[^\",\\r\\n])++");

  private final String text;
  private final Pattern schema;
  private final Pattern table;
  private final boolean wildcard;

  private TablePattern(String text, String schema, String table) {
    this.text = text;
    this.schema = compile(schema);
    this.table = compile(table);
    this.wildcard =
        Stream.of(schema, table).anyMatch(part -> !part.startsWith("\"") && part.contains("*"));
  }

  /** Throws {@link IllegalArgumentException} with what is wrong. */
  public static TablePattern parse(String text) {
    Matcher name = NAME.matcher(text);
    if (!name.matches()) {
      throw new IllegalArgumentException(
          "'"
              + text.strip()
              + "' is not a table. Write schema.table, with * as a wildcard and double quotes"
              + " around a name that has dots, commas or quotes");
    }
    return name.group(2) == null
        ? new TablePattern(text.strip(), "\"public\"", name.group(1))
        : new TablePattern(text.strip(), name.group(1), name.group(2));
  }

  /** Parses patterns that commas or line ends separate. */
  public static List<TablePattern> parseList(String text) {
    return ITEM.matcher(text)
        .results()
        .map(item -> item.group())
        .filter(item -> !item.isBlank())
        .map(TablePattern::parse)
        .toList();
  }

  public boolean matches(TableName name) {
    return schema.matcher(name.schema()).matches() && table.matcher(name.name()).matches();
  }

  public boolean wildcard() {
    return wildcard;
  }

  @Override
  public String toString() {
    return text;
  }

  private static Pattern compile(String part) {
    if (part.startsWith("\"")) {
      return Pattern.compile(
          part.substring(1, part.length() - 1).replace("\"\"", "\""), Pattern.LITERAL);
    }
    if (!part.contains("*")) {
      return Pattern.compile(
          Pattern.quote(part) + "|" + Pattern.quote(part.toLowerCase(Locale.ROOT)));
    }
    return Pattern.compile(
        Arrays.stream(part.split("\\*+", -1)).map(Pattern::quote).collect(joining(".*")),
        Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL);
  }
}

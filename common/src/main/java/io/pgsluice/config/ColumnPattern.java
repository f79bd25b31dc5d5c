package io.pgsluice.config;

import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The name of a column or a role, or a wildcard, spelt like a part of a {@link TablePattern}. */
public final class ColumnPattern {
  private static final Pattern GROUP = Pattern.compile("(?:\"[^\"]*+\"?|[^\";])++");

  private final String text;
  private final Pattern names;

  private ColumnPattern(String text) {
    Setting.require(
        text.matches(NameSyntax.PART),
        "'"
            + text
            + "' is not a name. Put double quotes around a name that has dots, commas or quotes");
    this.text = text;
    this.names = NameSyntax.compile(text);
  }

  static List<ColumnPattern> parseList(String text) {
    return NameSyntax.items(text).map(item -> new ColumnPattern(item.strip())).toList();
  }

  /** Lists that semicolons separate. */
  public static List<List<ColumnPattern>> parseGroups(String text) {
    List<List<ColumnPattern>> groups =
        GROUP
            .matcher(text)
            .results()
            .map(group -> parseList(group.group()))
            .filter(group -> !group.isEmpty())
            .toList();
    Setting.require(
        groups.stream().allMatch(group -> group.size() > 1 || group.get(0).wildcard()),
        "A group has several columns, with commas between them, and a semicolon before the next"
            + " group");
    return groups;
  }

  /** To be safe, an unquoted name leaves out a column in any letter case. */
  public boolean excludes(String column) {
    return matches(column) || text.equalsIgnoreCase(column);
  }

  public boolean matches(String column) {
    return names.matcher(column).matches();
  }

  /** The position of the one that it names. Its own spelling wins over its lower case. */
  public OptionalInt find(List<String> columns) {
    return columns.contains(text)
        ? OptionalInt.of(columns.indexOf(text))
        : IntStream.range(0, columns.size()).filter(i -> matches(columns.get(i))).findFirst();
  }

  public boolean matchesAll() {
    return text.equals("*");
  }

  public boolean wildcard() {
    return NameSyntax.wildcard(text);
  }

  @Override
  public String toString() {
    return text;
  }
}

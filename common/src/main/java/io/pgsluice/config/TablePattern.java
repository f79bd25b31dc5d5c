package io.pgsluice.config;

import io.pgsluice.catalog.Description;
import io.pgsluice.model.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table's name or a wildcard, as settings give it. The schema defaults to {@code public}. A name
 * stands for itself and, as in SQL, for its lower case, unless it is in double quotes. A wildcard
 * ignores letter case.
 */
public final class TablePattern {
  /**
   * Of several that match a table, the first decides. Among wildcards of a kind, the longer says
   * more.
   */
  public static final Comparator<TablePattern> NARROWEST_FIRST =
      Comparator.comparingInt((TablePattern pattern) -> pattern.breadth)
          .thenComparingInt(pattern -> pattern.wildcard() ? -pattern.qualified().length() : 0);

  private static final Pattern NAME =
      Pattern.compile("\\s*" + NameSyntax.PART + "(?:\\s*\\.\\s*" + NameSyntax.PART + ")?\\s*");

  private final String text;
  private final Pattern schema;
  private final Pattern table;
  private final int breadth;
  private final TableName spelt;

  private TablePattern(String text, String schema, String table) {
    this.text = text;
    this.schema = NameSyntax.compile(schema);
    this.table = NameSyntax.compile(table);
    this.spelt = new TableName(NameSyntax.unquoted(schema), NameSyntax.unquoted(table));
    this.breadth = 3 * breadth(table) + breadth(schema);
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
    return NameSyntax.items(text).map(TablePattern::parse).toList();
  }

  public boolean matches(TableName name) {
    return matchesSchema(name.schema())
        && table.matcher(name.name()).matches()
        && !(wildcard() && name.equals(Description.TABLE));
  }

  public boolean matchesSchema(String name) {
    return schema.matcher(name).matches();
  }

  public boolean wildcard() {
    return breadth > 0;
  }

  /** The less it says of the table, and then of the schema, the higher. */
  public int breadth() {
    return breadth;
  }

  private static int breadth(String part) {
    return part.equals("*") ? 2 : NameSyntax.wildcard(part) ? 1 : 0;
  }

  /** A table that it matches, unless it is a wildcard. */
  public Optional<TableName> named() {
    return wildcard() ? Optional.empty() : Optional.of(spelt);
  }

  /** As it was typed, with its schema. */
  public String qualified() {
    return text.matches(NameSyntax.PART) ? "public." + text : text;
  }

  @Override
  public String toString() {
    return text;
  }
}

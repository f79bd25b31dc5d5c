package io.pgsluice.source.mask;

import io.pgsluice.config.Setting;
import io.pgsluice.config.Spelling;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a setting asks for a column, such as {@code partial(0, 4)}.
 *
 * @param text as it was typed
 */
public record Rule(Kind kind, List<String> arguments, String text) {
  /** The masks, each with an example if it takes arguments. */
  public enum Kind {
    NONE(""),
    NULL(""),
    REDACT(""),
    CONSTANT("(unknown)"),
    PARTIAL("(0, 4)"),
    HASH(""),
    NAME(""),
    FIRST_NAME(""),
    LAST_NAME(""),
    EMAIL(""),
    PHONE(""),
    UUID(""),
    NUMBER("(1, 100)"),
    DATE("(1950-01-01, 2005-12-31)"),
    CHOICE("(red, green, blue)"),
    TEMPLATE("(user{id}@example.com)"),
    JSON("($.contact.email = email; $.cards[*] = redact)");

    private final String example;

    Kind(String example) {
      this.example = example;
    }

    public String typed() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final Pattern FORM = Pattern.compile("(?s)(\\w++)\\s*+(?:\\((.*)\\))?");
  private static final Pattern INPUT = Pattern.compile("\\{([^{}]++)}");
  private static final Set<Kind> WITHOUT_SECRET =
      EnumSet.of(
          Kind.NONE, Kind.NULL, Kind.REDACT, Kind.CONSTANT, Kind.PARTIAL, Kind.TEMPLATE, Kind.JSON);

  /** Throws {@link IllegalArgumentException} with what is wrong. */
  public static Rule parse(String typed) {
    String text = typed.strip();
    Matcher form = FORM.matcher(text);
    List<String> names = Stream.of(Kind.values()).map(Kind::typed).toList();
    String name = form.matches() ? form.group(1).toLowerCase(Locale.ROOT) : "";
    Setting.require(
        names.contains(name),
        "Use one of "
            + String.join(", ", names)
            + ", with any arguments in brackets."
            + Spelling.suggestion(name, names));
    Kind kind = Kind.values()[names.indexOf(name)];
    String inside = Objects.requireNonNullElse(form.group(2), kind == Kind.PARTIAL ? "0, 4" : "");
    List<String> arguments =
        switch (kind) {
          case CONSTANT, TEMPLATE -> form.group(2) == null ? List.of() : List.of(inside);
          default ->
              Arrays.stream(inside.split(kind == Kind.JSON ? ";" : ","))
                  .map(String::strip)
                  .filter(item -> !item.isEmpty())
                  .toList();
        };
    Rule rule = new Rule(kind, arguments, text);
    Setting.require(text.indexOf(0) < 0 && rule.wellFormed(), "Write it as " + name + kind.example);
    return rule;
  }

  public boolean masks() {
    return kind != Kind.NONE;
  }

  public boolean needsKey() {
    return !WITHOUT_SECRET.contains(kind)
        || paths().stream().anyMatch(path -> path.rule().needsKey());
  }

  /** The values that it can give, if those are listed in it. */
  public List<String> literals() {
    return kind == Kind.CONSTANT || kind == Kind.CHOICE ? arguments : List.of();
  }

  /** The columns that a template names, in order. */
  public List<String> inputs() {
    return kind == Kind.TEMPLATE
        ? INPUT.matcher(arguments.get(0)).results().map(found -> found.group(1).strip()).toList()
        : List.of();
  }

  /** A template's text before, between and after those. */
  public List<String> texts() {
    return List.of(INPUT.split(arguments.get(0), -1));
  }

  List<JsonPath> paths() {
    return kind == Kind.JSON ? arguments.stream().map(JsonPath::parse).toList() : List.of();
  }

  long number(int argument) {
    return kind == Kind.DATE
        ? LocalDate.parse(arguments.get(argument)).toEpochDay()
        : Long.parseLong(arguments.get(argument));
  }

  private boolean wellFormed() {
    try {
      return switch (kind) {
        case CONSTANT, CHOICE -> !arguments.isEmpty();
        case TEMPLATE -> !arguments.isEmpty() && !inputs().isEmpty();
        case JSON -> !paths().isEmpty();
        case PARTIAL -> pair("\\d{1,3}");
        case NUMBER -> pair("-?\\d{1,18}") && number(0) <= number(1);
        case DATE -> pair("[1-9]\\d{3}-.*") && number(0) <= number(1);
        default -> arguments.isEmpty();
      };
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  private boolean pair(String pattern) {
    return arguments.size() == 2
        && arguments.stream().allMatch(argument -> argument.matches(pattern));
  }

  @Override
  public String toString() {
    return text;
  }
}

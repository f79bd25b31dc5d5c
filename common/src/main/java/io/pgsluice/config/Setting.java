package io.pgsluice.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * One setting: its documentation, and the one parser that both validates and reads it.
 *
 * @param fallback the default as a user would type it; null if the setting is required
 * @param choices every value that it takes; empty if they are not a fixed set
 * @param parser throws {@link IllegalArgumentException} with what is wrong
 */
public record Setting<T>(
    String name,
    ConfigDef.Type type,
    @Nullable String fallback,
    Scope scope,
    List<String> choices,
    Function<String, T> parser,
    String documentation) {

  /** Whether {@code table.<schema>.<table>.<setting>} can, or must, be used. */
  public enum Scope {
    CONNECTOR,
    CONNECTOR_OR_TABLE,
    TABLE,
    /** It is written {@code <setting>.<schema>.<table>.<column>}. */
    COLUMN;

    public boolean ofConnector() {
      return this == CONNECTOR || this == CONNECTOR_OR_TABLE;
    }

    public boolean ofTable() {
      return this == TABLE || this == CONNECTOR_OR_TABLE;
    }
  }

  private static final Pattern QUANTITY = Pattern.compile("(\\d{1,9})\\s*([a-z]*)");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Map<String, Long> BYTES =
      Map.of(
          "",
          1L,
          "b",
          1L,
          "kib",
          1L << 10,
          "mib",
          1L << 20,
          "gib",
          1L << 30,
          "kb",
          1000L,
          "mb",
          1_000_000L,
          "gb",
          1_000_000_000L);

  public static <T> Setting<T> text(
      String name, String fallback, Function<String, T> parser, String documentation) {
    return new Setting<>(
        name, ConfigDef.Type.STRING, fallback, Scope.CONNECTOR, List.of(), parser, documentation);
  }

  public static <T> Setting<T> secret(
      String name, @Nullable String fallback, Function<String, T> parser, String documentation) {
    return new Setting<>(
        name, ConfigDef.Type.PASSWORD, fallback, Scope.CONNECTOR, List.of(), parser, documentation);
  }

  /** The name of a Postgres object, taken exactly; empty when it is not set. */
  public static Setting<String> identifier(String name, String documentation) {
    return text(
        name,
        "",
        text -> {
          require(
              text.getBytes(UTF_8).length <= 63 && text.indexOf(0) < 0,
              "A Postgres name has at most 63 bytes, none of them zero");
          return text;
        },
        documentation);
  }

  public static Setting<Integer> integer(
      String name, int fallback, int least, int most, String documentation) {
    Function<String, Integer> parser =
        text -> {
          require(
              text.matches("\\d{1,10}")
                  && Long.parseLong(text) >= least
                  && Long.parseLong(text) <= most,
              "Use a whole number from " + least + " to " + most);
          return Integer.valueOf(text);
        };
    return new Setting<>(
        name,
        ConfigDef.Type.INT,
        Integer.toString(fallback),
        Scope.CONNECTOR,
        List.of(),
        parser,
        documentation);
  }

  public static <E extends Enum<E>> Setting<E> choice(
      String name, E fallback, String documentation) {
    return oneOf(
        name,
        ConfigDef.Type.STRING,
        List.of(fallback.getDeclaringClass().getEnumConstants()),
        fallback,
        documentation);
  }

  public static Setting<Boolean> flag(String name, boolean fallback, String documentation) {
    return oneOf(name, ConfigDef.Type.BOOLEAN, List.of(true, false), fallback, documentation);
  }

  public static Setting<List<ColumnPattern>> columns(String name, String documentation) {
    return text(name, "", ColumnPattern::parseList, documentation);
  }

  public static Setting<Duration> duration(String name, String fallback, String documentation) {
    return text(
        name,
        fallback,
        text ->
            Duration.ofMillis(
                text.equals("0")
                    ? 0
                    : quantity(
                        text,
                        MILLIS,
                        "Use a whole number and one of ms, s, m, h and d, such as 90s")),
        documentation);
  }

  public static Setting<Long> size(String name, String fallback, String documentation) {
    return text(
        name,
        fallback,
        text ->
            quantity(text, BYTES, "Use a whole number and one of KiB, MiB and GiB, such as 64MiB"),
        documentation);
  }

  public static void require(boolean condition, String remedy) {
    if (!condition) {
      throw new IllegalArgumentException(remedy);
    }
  }

  public Setting<T> checked(Predicate<T> valid, String remedy) {
    Function<String, T> stricter =
        text -> {
          T value = parser.apply(text);
          require(valid.test(value), remedy);
          return value;
        };
    return new Setting<>(name, type, fallback, scope, choices, stricter, documentation);
  }

  /** The same setting with no default. */
  public Setting<Optional<T>> optional() {
    return new Setting<>(
        name,
        type,
        "",
        scope,
        choices,
        text -> text.isEmpty() ? Optional.empty() : Optional.of(parser.apply(text)),
        documentation);
  }

  public Setting<T> in(Scope newScope) {
    return new Setting<>(name, type, fallback, newScope, choices, parser, documentation);
  }

  /** Reads what the user typed; a blank or absent value means the default. */
  public T read(@Nullable String typed) {
    if (typed != null && !typed.isBlank()) {
      return parser.apply(typed.strip());
    }
    if (fallback == null) {
      throw new IllegalArgumentException("It is required. " + documentation);
    }
    return parser.apply(fallback);
  }

  private static <T> Setting<T> oneOf(
      String name, ConfigDef.Type type, List<T> values, T fallback, String documentation) {
    List<String> choices = values.stream().map(value -> lower(value.toString())).toList();
    Function<String, T> parser =
        text -> {
          require(
              choices.contains(lower(text)),
              "Use "
                  + String.join(" or ", choices)
                  + Spelling.suggestion(text, choices).replaceFirst(" ", ". "));
          return values.get(choices.indexOf(lower(text)));
        };
    return new Setting<>(
        name, type, lower(fallback.toString()), Scope.CONNECTOR, choices, parser, documentation);
  }

  private static long quantity(String text, Map<String, Long> units, String remedy) {
    Matcher quantity = QUANTITY.matcher(lower(text));
    require(quantity.matches() && units.containsKey(quantity.group(2)), remedy);
    return Long.parseLong(quantity.group(1)) * requireNonNull(units.get(quantity.group(2)));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}

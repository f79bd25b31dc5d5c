package io.pgsluice.sink.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.config.Settings;
import io.pgsluice.model.Digest;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.config.SinkConfig;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Turns the source's names into the target's. */
public final class Names {
  private static final int MAX_BYTES = 63;
  private static final Pattern RESERVED =
      Pattern.compile("_sluice_(seq|deleted|hash|id|op|c\\d+)|ctid|xmin|xmax|cmin|cmax|tableoid");

  private static final Pattern VERSION = Pattern.compile("__v\\d+$");

  private final Settings settings;

  public Names(Settings settings) {
    this.settings = settings;
  }

  public TableName table(TableName source) {
    String schema = settings.get(SinkConfig.TARGET_SCHEMA, source);
    String name = settings.get(SinkConfig.TARGET_TABLE, source);
    return new TableName(
        schema.isEmpty() ? styled(source.schema(), source) : schema,
        name.isEmpty() ? styled(source.name(), source) : name);
  }

  /**
   * Another name for a table whose first is taken; empty if the settings ask for that name or none.
   */
  public Optional<TableName> apart(TableName source) {
    if (normalizes(source) || !settings.get(SinkConfig.TARGET_TABLE, source).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new TableName(table(source).schema(), suffixed(source.name(), source.toString())));
  }

  /** The source's own, as far as a table of ours can have them. */
  public List<String> sourceColumns(TableDefinition definition) {
    return definition.columnNames().stream()
        .map(
            name ->
                RESERVED.matcher(name).matches() || name.getBytes(UTF_8).length > MAX_BYTES
                    ? suffixed(name, name)
                    : name)
        .toList();
  }

  /** Under normalized naming two of these can be the same. */
  public List<String> columns(TableDefinition definition) {
    return definition.columns().stream()
        .map(column -> styled(column.name(), definition.table()))
        .map(name -> RESERVED.matcher(name).matches() ? suffixed(name, name) : name)
        .toList();
  }

  /** The first name with this ending, or with a number after that, which is not taken. */
  public static String spare(String name, String ending, Predicate<String> taken) {
    return IntStream.iterate(1, n -> n + 1)
        .mapToObj(n -> ended(name, ending + (n == 1 ? "" : "_" + n)))
        .filter(taken.negate())
        .findFirst()
        .orElseThrow();
  }

  /** A column's name in this version of its type. */
  public static String version(String name, int version) {
    return ended(name, "__v" + version);
  }

  public static boolean versionOf(String name, String candidate) {
    Matcher ending = VERSION.matcher(candidate);
    return ending.find() && candidate.equals(ended(name, ending.group()));
  }

  private boolean normalizes(TableName source) {
    return settings.get(SinkConfig.NAMING, source) == SinkConfig.Naming.NORMALIZED;
  }

  private String styled(String name, TableName source) {
    String styled =
        normalizes(source) ? name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_") : name;
    // A source in a one-byte encoding can have names that outgrow the limit in UTF-8.
    return styled.getBytes(UTF_8).length > MAX_BYTES ? suffixed(styled, styled) : styled;
  }

  private static String suffixed(String name, String seed) {
    return ended(name, "_" + Digest.of(seed, 8));
  }

  private static String ended(String name, String suffix) {
    String stem = name;
    while ((stem + suffix).getBytes(UTF_8).length > MAX_BYTES) {
      stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
    }
    return stem + suffix;
  }
}

package io.pgsluice.source.table;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.catalog.Description;
import io.pgsluice.config.ColumnPattern;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.config.Spelling;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.MaskSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the columns that one table's settings name, and what is wrong with them. */
final class TableSettings {
  private final Settings settings;
  private final CatalogTable table;
  private final TableName name;
  private final List<Integer> computed;
  private final SyncSettings.Mode mode;

  /** Once it waits for masks, its other findings follow from the columns that are missing. */
  private boolean quiet;

  private final List<Finding> findings = new ArrayList<>();

  TableSettings(Settings settings, CatalogTable table, List<Integer> computed) {
    this.settings = settings;
    this.table = table;
    this.name = table.name();
    this.computed = computed;
    this.mode = settings.get(SyncSettings.SYNC, name);
  }

  /** {@code later} says that a table which is not known has come after the masks. */
  Selection resolve(@Nullable Restriction earlier, boolean later) {
    refuseMisplaced();
    TableName setFor =
        earlier != null && saysMore(earlier.setFor()) && !namedByRestriction()
            ? earlier.setFor()
            : name;
    Restriction restriction =
        new Restriction(
            table.oid(),
            setFor,
            excluded(setFor, earlier == null ? Map.of() : earlier.columns()),
            null);
    Optional<TableMasks> masks =
        masks(restriction, earlier == null ? null : earlier.masks(), later);
    List<Integer> kept =
        IntStream.range(0, table.columns().size())
            .filter(
                i ->
                    !restriction.excludes(table.columns().get(i))
                        && masks.filter(rules -> rules.withholds(table.columns().get(i))).isEmpty())
            .boxed()
            .toList();
    if (findings.stream().anyMatch(finding -> finding.setting().equals(MaskSettings.MASK.name()))) {
      quiet = true;
    }
    if (kept.isEmpty() && !table.columns().isEmpty()) {
      report(
          SyncSettings.COLUMNS_EXCLUDE,
          "No column of " + name + " is left. Put the table in tables.exclude.");
    }
    List<ColumnPattern> declared =
        mode == SyncSettings.Mode.CDC ? List.of() : settings.get(SyncSettings.KEY, name);
    List<Integer> key =
        declared.isEmpty() ? ownKey(kept) : positions(SyncSettings.KEY, declared, kept);
    int generation = settings.get(SourceConfig.READ_GENERATION, name);
    return new Selection(
        mode,
        kept,
        key,
        !declared.isEmpty(),
        mode == SyncSettings.Mode.INCREMENTAL ? cursor(kept) : null,
        filter(underBothNames(setFor, this::conditions), key),
        masks
            .map(rules -> restriction.with(rules.memory()))
            .orElse(restricts(setFor) ? restriction : null),
        masks
            .map(rules -> rules.masking(kept.stream().map(table.columns()::get).toList()))
            .orElse(Masking.NONE),
        settings.get(SyncSettings.DECIMALS, name),
        generation,
        settings.get(SyncSettings.PAUSED, name),
        mode == SyncSettings.Mode.CDC && !settings.get(SyncSettings.READ_FIRST, name));
  }

  List<Finding> findings() {
    return findings;
  }

  /** A setting for many tables may well pass some by. */
  private void refuseMisplaced() {
    SyncSettings.MODAL.stream()
        .filter(setting -> !mode.settings().contains(setting))
        .filter(setting -> namesTable(setting, name))
        .forEach(
            setting ->
                report(
                    setting,
                    "It does not apply to "
                        + name
                        + ", whose sync is "
                        + mode.typed()
                        + ". Remove it, or set table."
                        + name
                        + ".sync."));
    if (Stream.of(SyncSettings.EVERY, SyncSettings.CRON)
        .allMatch(setting -> settings.override(setting, name).isPresent())) {
      report(SyncSettings.CRON, name + " has a schedule.every of its own too. Remove one of them.");
    }
  }

  private Optional<TableMasks> masks(
      Restriction exclusions, @Nullable MaskMemory earlier, boolean later) {
    MaskSettings rules = new MaskSettings(settings);
    return !(rules.any() || earlier != null) || name.equals(Description.TABLE)
        ? Optional.empty()
        : Optional.of(
                new TableMasks(
                    rules,
                    table,
                    table.columns().stream()
                        .filter(column -> !exclusions.excludes(column))
                        .toList(),
                    earlier == null
                        ? new MaskMemory(
                            name,
                            later ? 0 : table.columnVersions().size(),
                            false,
                            Map.of(),
                            List.of())
                        : earlier,
                    findings::add))
            .filter(masks -> rules.any() || masks.withholdsAny());
  }

  /** Whether it has a rule that the present name lacks. */
  private boolean saysMore(TableName former) {
    return !exclusions(name).containsAll(exclusions(former))
        || !conditions(name).containsAll(conditions(former));
  }

  private boolean restricts(TableName setFor) {
    return !exclusions(setFor).isEmpty() || !conditions(setFor).isEmpty();
  }

  private List<ColumnPattern> exclusions(TableName setFor) {
    return settings.all(SyncSettings.COLUMNS_EXCLUDE, setFor).stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<String> conditions(TableName setFor) {
    return settings.all(SyncSettings.FILTER, setFor).stream()
        .filter(text -> !text.isEmpty())
        .toList();
  }

  /** A rename may bring it under more wildcards. */
  private <T> List<T> underBothNames(TableName setFor, Function<TableName, List<T>> rules) {
    return Stream.of(setFor, name)
        .flatMap(known -> rules.apply(known).stream())
        .distinct()
        .toList();
  }

  private boolean namedByRestriction() {
    return namesTable(SyncSettings.COLUMNS_EXCLUDE, name) || namesTable(SyncSettings.FILTER, name);
  }

  private boolean namesTable(Setting<?> setting, TableName setFor) {
    return settings
        .override(setting, setFor)
        .filter(override -> !override.tables().wildcard())
        .isPresent();
  }

  /**
   * A name that was never found may belong to a column that has another by now, so the table waits.
   */
  private Map<String, List<Integer>> excluded(
      TableName setFor, Map<String, List<Integer>> earlier) {
    Map<String, List<Integer>> excluded = new TreeMap<>();
    for (ColumnPattern pattern : underBothNames(setFor, this::exclusions)) {
      Set<Integer> numbers = new TreeSet<>(earlier.getOrDefault(pattern.toString(), List.of()));
      table.columns().stream()
          .filter(column -> pattern.excludes(column.name()))
          .forEach(column -> numbers.add(column.number()));
      if (!numbers.isEmpty()) {
        excluded.put(pattern.toString(), List.copyOf(numbers));
      } else if (!pattern.wildcard()
          && namesTable(SyncSettings.COLUMNS_EXCLUDE, setFor)
          && settings.get(SyncSettings.COLUMNS_EXCLUDE, setFor).contains(pattern)) {
        reportMissing(SyncSettings.COLUMNS_EXCLUDE, pattern);
      }
    }
    return excluded;
  }

  private List<Integer> ownKey(List<Integer> kept) {
    List<Integer> key = table.root().key().stream().map(table.columnNames()::indexOf).toList();
    if (!Collections.disjoint(key, computed)) {
      return List.of();
    }
    if (mode != SyncSettings.Mode.FULL_REFRESH && !kept.containsAll(key)) {
      report(
          SyncSettings.COLUMNS_EXCLUDE,
          "Changes of "
              + name
              + " find their rows by "
              + String.join(", ", table.root().key())
              + ". Keep its key.");
    }
    return kept.containsAll(key) ? key : List.of();
  }

  private @Nullable Cursor cursor(List<Integer> kept) {
    List<ColumnPattern> named = settings.get(SyncSettings.CURSOR, name);
    if (named.isEmpty()) {
      report(
          SyncSettings.CURSOR,
          name
              + " has no cursor. Set cursor or table."
              + name
              + ".cursor to a column that rises with each write.");
    }
    CatalogColumn column =
        positions(SyncSettings.CURSOR, named, kept).stream()
            .map(table.columns()::get)
            .findAny()
            .orElse(null);
    if (column == null) {
      return null;
    }
    Cursor.Kind kind = Cursor.Kind.of(column).orElse(null);
    String described =
        "The cursor " + column.name() + " of " + name + " has type " + column.declaredSql() + ".";
    if (kind == null) {
      report(
          SyncSettings.CURSOR,
          described + " Use an integer, numeric, date, timestamp or text column.");
      return null;
    }
    SyncSettings.Lookback lookback = settings.get(SyncSettings.LOOKBACK, name);
    if (!kind.takes(lookback)) {
      report(
          SyncSettings.LOOKBACK,
          described
              + " Give a duration for a date or a timestamp, a whole number for a number, and 0 for"
              + " text.");
    }
    return new Cursor(column, kind, lookback);
  }

  private @Nullable RowFilter filter(List<String> conditions, List<Integer> key) {
    if (conditions.isEmpty()) {
      return null;
    }
    RowFilter filter = RowFilter.of(conditions, table.columnNames());
    if (key.isEmpty() && !Collections.disjoint(filter.inputs(), computed)) {
      report(
          SyncSettings.FILTER,
          "The log lacks the generated columns of the old rows of "
              + name
              + ", which has no key. Filter on other columns.");
    }
    return filter;
  }

  private List<Integer> positions(
      Setting<?> setting, List<ColumnPattern> columns, List<Integer> kept) {
    Set<Integer> positions = new LinkedHashSet<>();
    for (ColumnPattern column : columns) {
      OptionalInt position = column.find(table.columnNames());
      if (position.isEmpty()) {
        reportMissing(setting, column);
      } else if (kept.contains(position.getAsInt())) {
        positions.add(position.getAsInt());
      } else {
        report(
            setting,
            "Column " + column + " of " + name + " is left out. Take it out of columns.exclude.");
      }
    }
    return List.copyOf(positions);
  }

  private void reportMissing(Setting<?> setting, ColumnPattern column) {
    report(
        setting,
        name
            + " has no column "
            + column
            + ". Correct table."
            + name
            + "."
            + setting.name()
            + "."
            + Spelling.suggestion(column.toString(), table.columnNames()));
  }

  private void report(Setting<?> setting, String text) {
    if (!quiet) {
      findings.add(new Finding(settings.keyOf(setting, name), text));
    }
  }
}

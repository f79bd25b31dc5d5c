package io.pgsluice.source.table;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.config.Settings;
import io.pgsluice.config.Spelling;
import io.pgsluice.failure.Names;
import io.pgsluice.model.Digest;
import io.pgsluice.model.Json;
import io.pgsluice.source.config.MaskSettings;
import io.pgsluice.source.mask.ColumnMask;
import io.pgsluice.source.mask.Mould;
import io.pgsluice.source.mask.Rule;
import io.pgsluice.source.mask.ValueMask;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the rule of each of a table's columns, and the columns that must not be sent without one.
 */
final class TableMasks {

  private final MaskSettings settings;
  private final CatalogTable table;
  private final MaskMemory earlier;
  private final Consumer<Finding> report;
  private final Map<Integer, String> names;
  private final Map<CatalogColumn, Settings.ForColumns<Rule>> rules = new HashMap<>();
  private final List<CatalogColumn> unruled;

  /**
   * Its rules under each name that it has had, and the masks of tables that have become its
   * partitions.
   */
  private final List<List<Settings.ForColumns<Rule>>> rulesByName;

  /** {@code candidates} are the columns that are not excluded. */
  TableMasks(
      MaskSettings settings,
      CatalogTable table,
      List<CatalogColumn> candidates,
      MaskMemory earlier,
      Consumer<Finding> report) {
    this.settings = settings;
    this.table = table;
    this.earlier = earlier;
    this.report = report;
    names = new TreeMap<>(earlier.names());
    rulesByName =
        Stream.concat(
                Stream.of(earlier.setFor(), table.name()).distinct().map(settings::rulesOf),
                Stream.of(
                    settings.rules().stream()
                        .filter(
                            rule ->
                                rule.value().masks()
                                    && !rule.tables().wildcard()
                                    && table.leaves().stream()
                                        .map(CatalogMember::name)
                                        .anyMatch(rule.tables()::matches))
                        .toList()))
            .toList();
    table.columns().forEach(this::findRule);
    Set<Integer> hidden =
        table.columns().stream()
            .filter(column -> rules.containsKey(column) ? masked(column) : needsRule(column))
            .map(CatalogColumn::number)
            .collect(Collectors.toSet());
    // A generated column can give its inputs away, so only a rule in its name lets it through.
    unruled =
        candidates.stream()
            .filter(
                column ->
                    Collections.disjoint(column.inputs(), hidden)
                        ? !rules.containsKey(column) && needsRule(column)
                        : !masked(column)
                            && Optional.ofNullable(rules.get(column))
                                .filter(rule -> !rule.columns().wildcard())
                                .isEmpty())
            .toList();
    refuseUnmatched();
    if (!unruled.isEmpty()
        && (!earlier.admitted()
            || unruled.stream().anyMatch(column -> table.root().key().contains(column.name())))) {
      report.accept(
          new Finding(
              MaskSettings.MASK.name(),
              table.name()
                  + " is not sent until these columns have a mask: "
                  + Names.listed(unruled.stream().map(CatalogColumn::name).toList())
                  + ". Set mask."
                  + table.name()
                  + ".<column> for each, or mask."
                  + table.name()
                  + ".* to none for those that never had one."));
    }
  }

  boolean withholds(CatalogColumn column) {
    return unruled.contains(column);
  }

  MaskMemory memory() {
    boolean known =
        settings.rules().stream()
            .anyMatch(
                rule ->
                    rule.tables().matches(earlier.setFor())
                        && !rule.tables().matches(table.name()));
    return new MaskMemory(
        known ? earlier.setFor() : table.name(),
        earlier.width(),
        earlier.admitted() || unruled.isEmpty(),
        names,
        table.columns().stream()
            .filter(
                column ->
                    rules.containsKey(column)
                        ? masked(column)
                        : earlier.hidden().contains(column.number()))
            .map(CatalogColumn::number)
            .toList());
  }

  Masking masking(List<CatalogColumn> sent) {
    List<ColumnMask> masks =
        sent.stream().filter(this::masked).map(column -> mask(column, sent)).toList();
    return new Masking(
        masks,
        unruled.stream().map(CatalogColumn::name).toList(),
        masks.isEmpty()
            ? ""
            : Digest.of(Json.write(masks.stream().map(mask -> terms(mask, sent)).toList()), 16));
  }

  /** Offsets hold a hash of it, so a change here reads every masked table again. */
  private List<?> terms(ColumnMask column, List<CatalogColumn> sent) {
    Rule rule = column.mask().rule();
    CatalogColumn masked = sent.get(column.position());
    return List.of(
        masked.number(),
        masked.baseType(),
        masked.baseModifier(),
        rule.kind().typed(),
        rule.arguments(),
        column.inputs().stream().map(input -> sent.get(input).number()).toList(),
        rule.needsKey() ? settings.secret() : "");
  }

  /**
   * Under any name that it or its table has had, a rule that masks wins. No wildcard unmasks it.
   */
  private void findRule(CatalogColumn column) {
    Stream.of(names.getOrDefault(column.number(), column.name()), column.name())
        .distinct()
        .flatMap(
            name ->
                rulesByName.stream()
                    .flatMap(own -> MaskSettings.ruleOf(own, name).stream())
                    .map(rule -> Map.entry(name, rule)))
        .min(
            Comparator.comparing(
                    (Map.Entry<String, Settings.ForColumns<Rule>> found) ->
                        !found.getValue().value().masks())
                .thenComparing(found -> found.getValue().columns().wildcard()))
        .filter(
            found ->
                found.getValue().value().masks()
                    || !found.getValue().columns().wildcard()
                    || !earlier.hidden().contains(column.number()))
        .ifPresent(
            found -> {
              rules.put(column, found.getValue());
              names.compute(
                  column.number(),
                  (number, before) ->
                      found.getValue().columns().matchesAll() && !found.getValue().value().masks()
                          ? null
                          : found.getKey());
            });
  }

  private boolean needsRule(CatalogColumn column) {
    // A rule that was taken out may only have looked dead, after a rename.
    return settings.strict()
        || column.number() > earlier.width()
        || earlier.names().containsKey(column.number());
  }

  boolean withholdsAny() {
    return !unruled.isEmpty();
  }

  private boolean masked(CatalogColumn column) {
    return Optional.ofNullable(rules.get(column)).filter(rule -> rule.value().masks()).isPresent();
  }

  /** The column that it means may have another name by now. */
  private void refuseUnmatched() {
    settings.rules().stream()
        .filter(
            rule ->
                !rule.tables().wildcard()
                    && !rule.columns().wildcard()
                    && rule.tables().matches(table.name()))
        .filter(
            rule ->
                Stream.concat(table.columnNames().stream(), names.values().stream())
                    .noneMatch(name -> MaskSettings.covers(rule, name)))
        .forEach(
            rule ->
                report.accept(
                    new Finding(
                        rule.key(),
                        table.name()
                            + " has no column "
                            + rule.columns()
                            + ". Correct "
                            + rule.key()
                            + "."
                            + Spelling.suggestion(
                                rule.columns().toString(), table.columnNames()))));
  }

  private ColumnMask mask(CatalogColumn column, List<CatalogColumn> sent) {
    Settings.ForColumns<Rule> rule = requireNonNull(rules.get(column));
    ValueMask mask = new ValueMask(rule.value(), Mould.of(column));
    List<String> known =
        sent.stream().map(input -> names.getOrDefault(input.number(), input.name())).toList();
    List<Integer> inputs =
        rule.value().inputs().stream()
            .map(
                name ->
                    known.contains(name)
                        ? known.indexOf(name)
                        : sent.stream().map(CatalogColumn::name).toList().indexOf(name))
            .toList();
    Optional<String> problem = problem(mask, column, inputs, sent);
    if (problem.isPresent()) {
      report.accept(
          Finding.ofMask(rule.key(), table.name(), column.name(), rule.value(), problem.get()));
      // The table waits, and nothing of it is to pass even so.
      return new ColumnMask(
          sent.indexOf(column),
          column.name(),
          new ValueMask(Rule.parse(Rule.Kind.NULL.typed()), mask.mould()),
          List.of());
    }
    return new ColumnMask(sent.indexOf(column), column.name(), mask, inputs);
  }

  private Optional<String> problem(
      ValueMask mask, CatalogColumn column, List<Integer> inputs, List<CatalogColumn> sent) {
    if (!mask.fits()) {
      return Optional.of(
          "Its type, " + column.declaredSql() + ", cannot hold the results. Use another mask.");
    }
    if (inputs.contains(-1)) {
      return Optional.of(
          "No column "
              + mask.rule().inputs().get(inputs.indexOf(-1))
              + " is sent. Correct the name, in its exact letter case, or give that column a"
              + " rule.");
    }
    return inputs.stream()
            .map(sent::get)
            .map(rules::get)
            .anyMatch(input -> input != null && input.value().kind() == Rule.Kind.TEMPLATE)
        ? Optional.of("A template cannot name a column that has one, such as its own.")
        : Optional.empty();
  }
}

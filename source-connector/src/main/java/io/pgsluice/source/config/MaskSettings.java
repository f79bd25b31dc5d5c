package io.pgsluice.source.config;

import io.pgsluice.config.Problems;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.model.TableName;
import io.pgsluice.source.mask.MaskKey;
import io.pgsluice.source.mask.Rule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The settings that say which values are masked, and how. */
public record MaskSettings(Settings settings) {
  private static final int LEAST_KEY = 16;

  public static final Setting<Optional<Rule>> MASK =
      Setting.text(
              "mask",
              "",
              Rule::parse,
              "The [mask](masking.md) of a column, or of those that wildcards match.")
          .optional()
          .in(Setting.Scope.COLUMN);
  public static final Setting<String> KEY =
      Setting.secret(
              "mask.key",
              "",
              text -> text,
              "What hashes and fakes are derived from. Whoever has it can test guesses of masked"
                  + " values.")
          .checked(
              text -> text.isEmpty() || text.length() >= LEAST_KEY,
              "Use at least " + LEAST_KEY + " random characters");
  public static final Setting<Boolean> STRICT =
      Setting.flag(
          "mask.strict",
          false,
          "Asks for a mask, which may be `none`, for every column. Otherwise only those that appear"
              + " later need one.");

  static final List<Setting<?>> ALL = List.of(MASK, KEY, STRICT);

  public List<Settings.ForColumns<Rule>> rules() {
    return settings.forColumns(MASK);
  }

  public boolean any() {
    return strict() || rules().stream().anyMatch(rule -> rule.value().masks());
  }

  /**
   * Whether they let through only columns that they name in full, whatever has been renamed or
   * added.
   */
  public boolean needNoMemory() {
    return strict()
        && rules().stream()
            .allMatch(
                rule ->
                    rule.value().masks()
                        || !(rule.tables().wildcard() || rule.columns().wildcard()));
  }

  public boolean strict() {
    return settings.get(STRICT);
  }

  /** To be safe, a mask takes a column in any letter case. */
  public static boolean covers(Settings.ForColumns<Rule> rule, String column) {
    return rule.value().masks() ? rule.columns().excludes(column) : rule.columns().matches(column);
  }

  /**
   * The rule that says most of the column wins, then the one that says most of the table, and then
   * one that masks.
   */
  public Optional<Settings.ForColumns<Rule>> ruleOf(TableName table, String column) {
    return ruleOf(rulesOf(table), column);
  }

  /** The same, among the rules of one table. */
  public static Optional<Settings.ForColumns<Rule>> ruleOf(
      List<Settings.ForColumns<Rule>> rules, String column) {
    return rules.stream()
        .filter(rule -> covers(rule, column))
        .min(
            Comparator.comparing((Settings.ForColumns<Rule> rule) -> rule.columns().wildcard())
                .thenComparing(rule -> rule.columns().matchesAll())
                .thenComparing(rule -> rule.tables().breadth())
                .thenComparing(rule -> !rule.value().masks()));
  }

  public List<Settings.ForColumns<Rule>> rulesOf(TableName table) {
    return rules().stream().filter(rule -> rule.tables().matches(table)).toList();
  }

  /** Empty if it is not set. */
  public String secret() {
    return settings.get(KEY);
  }

  /** For one thread. It is made when it is first used. */
  public Supplier<MaskKey> key() {
    List<MaskKey> made = new ArrayList<>();
    return () -> {
      if (made.isEmpty()) {
        made.add(new MaskKey(settings.get(KEY)));
      }
      return made.get(0);
    };
  }

  void check(Problems problems) {
    if (settings.get(KEY).isEmpty() && !problems.concerns(KEY)) {
      rules().stream()
          .filter(rule -> rule.value().needsKey())
          .findFirst()
          .ifPresent(
              rule ->
                  problems.add(KEY, "Set it, since " + rule.key() + " derives its values from it"));
    }
  }
}

package io.pgsluice.source.table;

import io.pgsluice.config.Settings;
import io.pgsluice.config.Spelling;
import io.pgsluice.source.config.MaskSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.mask.ColumnMask;
import io.pgsluice.source.mask.Rule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Checks the masks against all selected tables together. */
public final class MaskCoverage {
  private MaskCoverage() {}

  /**
   * The rules that match no column. One that names both its table and its column is judged with
   * that table.
   */
  public static List<Finding> unmatched(SourceConfig config, List<SourceTable> selected) {
    List<Finding> findings = new ArrayList<>();
    for (Settings.ForColumns<Rule> rule : config.masks().rules()) {
      List<SourceTable> tables =
          selected.stream().filter(table -> rule.tables().matches(table.name())).toList();
      List<String> columns =
          tables.stream().flatMap(table -> table.catalog().columnNames().stream()).toList();
      if (tables.isEmpty()) {
        findings.add(
            new Finding(
                rule.key(),
                "No selected table matches "
                    + rule.tables()
                    + ". Correct it."
                    + Spelling.suggestion(
                        rule.tables().qualified(),
                        selected.stream().map(table -> table.name().toString()).toList())));
      } else if ((rule.tables().wildcard() || rule.columns().wildcard())
          && columns.stream().noneMatch(column -> MaskSettings.covers(rule, column))) {
        findings.add(
            new Finding(
                rule.key(),
                "No column matches "
                    + rule.columns()
                    + ". Correct it."
                    + Spelling.suggestion(rule.columns().toString(), columns)));
      }
    }
    return findings;
  }

  /**
   * Stops each partition that is selected beside its root, and would send what the root's masks
   * hide.
   */
  public static List<SourceTable> guardPartitions(List<SourceTable> tables) {
    Map<Long, SourceTable> roots = new HashMap<>();
    tables.stream()
        .filter(table -> !hidden(table).isEmpty())
        .sorted(Comparator.comparingInt(table -> table.catalog().leaves().size()))
        .forEach(table -> table.catalog().leaves().forEach(leaf -> roots.put(leaf.oid(), table)));
    return tables.stream()
        .map(
            table ->
                table.catalog().members().stream()
                    .flatMap(member -> Stream.ofNullable(roots.get(member.oid())))
                    .findAny()
                    .filter(root -> !hidden(table).containsAll(hidden(root)))
                    .map(
                        root ->
                            table.with(
                                List.of(
                                    new Finding(
                                        SourceConfig.TABLES.name(),
                                        table.name()
                                            + " would send what the masks of "
                                            + root.name()
                                            + " hide. Take it out of tables, or give it the same"
                                            + " masks."))))
                    .orElse(table))
        .toList();
  }

  private static List<String> hidden(SourceTable table) {
    Masking masking = table.selection().masking();
    return Stream.concat(
            masking.columns().stream().map(ColumnMask::name), masking.withheld().stream())
        .toList();
  }
}

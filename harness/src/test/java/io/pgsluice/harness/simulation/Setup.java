package io.pgsluice.harness.simulation;

import io.pgsluice.config.Problems;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.wire.Conversion;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a seed's connectors are set to do. The low seeds only follow the log of a primary, whose
 * rare paths need many.
 */
record Setup(
    List<SyncSettings.Mode> modes,
    boolean commitsEachTable,
    boolean foreignTopic,
    boolean standby) {
  static final long FIRST_MIXED_SEED = 100_000_000;

  private static final List<SyncSettings.Mode> MODES = List.of(SyncSettings.Mode.values());

  /** Takes the two kinds of seed in turn. */
  static long seed(long number) {
    return number / 2 + number % 2 * FIRST_MIXED_SEED;
  }

  static Setup of(long seed, Fate fate) {
    if (seed < FIRST_MIXED_SEED) {
      return new Setup(
          Collections.nCopies(Table.ALL.size(), SyncSettings.Mode.CDC), false, false, false);
    }
    List<SyncSettings.Mode> choices = fate.oneIn(3) ? MODES.subList(1, MODES.size()) : MODES;
    // The keyless table's rows have no value that rises.
    return new Setup(
        Table.ALL.stream()
            .map(
                table ->
                    fate.pick(
                        choices.stream()
                            .filter(mode -> table.keyed() || mode != SyncSettings.Mode.INCREMENTAL)
                            .toList()))
            .toList(),
        fate.oneIn(2),
        fate.oneIn(2),
        fate.oneIn(2));
  }

  SyncSettings.Mode mode(Table table) {
    return modes.get(table.index);
  }

  boolean followsLog() {
    return modes.contains(SyncSettings.Mode.CDC);
  }

  boolean polls() {
    return modes.stream().anyMatch(mode -> mode != SyncSettings.Mode.CDC);
  }

  Map<String, String> source() {
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "name",
                Simulation.PREFIX,
                "sync",
                "incremental",
                "cursor",
                "v",
                "schedule.every",
                "1s"));
    Table.ALL.forEach(table -> settings.put(table.setting("sync"), mode(table).name()));
    return settings;
  }

  SinkConfig sink() {
    return new SinkConfig(
        Map.of(
            "name",
            "sink",
            "topics.regex",
            "p\\..*|" + Broker.FOREIGN,
            "value.converter",
            Conversion.PASS_THROUGH,
            "commit.scope",
            commitsEachTable ? "stream" : "pipeline"),
        new Problems());
  }
}

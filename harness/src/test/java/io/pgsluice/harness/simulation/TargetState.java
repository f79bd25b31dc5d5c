package io.pgsluice.harness.simulation;

import io.pgsluice.control.Barrier;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.Segment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that the stand-in target holds. */
final class TargetState {
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Staged(Segment segment, byte[] payload, Barrier barrier, long millis) {}

  record Appended(int partition, long n) {}

  final List<Appended> appended = new ArrayList<>();
  final Set<TableName> locked = new HashSet<>();
  final Map<TableName, TableState> states = new LinkedHashMap<>();
  final Map<TableName, TargetRows> tables = new HashMap<>();
  final Map<String, TableDefinition> definitions = new HashMap<>();
  final Map<Partition, Long> markers = new HashMap<>();
  final List<Staged> stage = new ArrayList<>();
  final Map<Partition, Long> progress = new HashMap<>();
  Position position = Position.NONE;
  String report = "";
  int crashes;

  /** Returns what undoes all changes from now on to the things that an epoch writes. */
  Runnable checkpoint() {
    Map<TableName, TableState> oldStates = new LinkedHashMap<>(states);
    Map<Partition, Long> oldMarkers = new HashMap<>(markers);
    List<Staged> oldStage = List.copyOf(stage);
    Runnable undoRows = rowCheckpoint();
    return () -> {
      replace(states, oldStates);
      replace(markers, oldMarkers);
      stage.clear();
      stage.addAll(oldStage);
      undoRows.run();
    };
  }

  Runnable rowCheckpoint() {
    Map<TableName, TargetRows> old = new HashMap<>(tables);
    tables.replaceAll((name, rows) -> rows.copy());
    int oldAppended = appended.size();
    return () -> {
      replace(tables, old);
      appended.subList(Math.min(oldAppended, appended.size()), appended.size()).clear();
    };
  }

  /** The unlogged tables come back empty. */
  void crash() {
    crashes++;
    stage.clear();
    progress.clear();
  }

  void reset() {
    crash();
    markers.clear();
    appended.clear();
    position = position.reset();
  }

  private static <K, V> void replace(Map<K, V> map, Map<K, V> content) {
    map.clear();
    map.putAll(content);
  }
}

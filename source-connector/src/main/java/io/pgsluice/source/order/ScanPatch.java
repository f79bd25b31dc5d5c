package io.pgsluice.source.order;

import io.pgsluice.model.Change;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Corrects a keyless scan for the changes that its snapshot missed, and that were emitted before
 * its read began.
 */
final class ScanPatch {
  private final TableDefinition definition;
  private final Map<Row, Deque<Row>> added = new LinkedHashMap<>();
  private final Map<Row, Integer> removed = new HashMap<>();

  /** The changes hold no truncation. */
  ScanPatch(TableDefinition definition, List<Change> missed) {
    this.definition = definition;
    for (Change change : missed) {
      if (change.before() != null) {
        Row identity = definition.identityOf(change.oldRow());
        Deque<Row> copies = added.get(identity);
        if (copies == null || copies.poll() == null) {
          removed.merge(identity, 1, Integer::sum);
        }
      }
      if (change.after() != null) {
        added
            .computeIfAbsent(definition.identityOf(change.newRow()), identity -> new ArrayDeque<>())
            .add(change.newRow());
      }
    }
  }

  /** The rows that the scan will not have. */
  List<Row> additions() {
    return added.values().stream().flatMap(Deque::stream).toList();
  }

  /** A piece of the scan, less the rows that are gone. */
  List<Row> remaining(List<Row> piece) {
    if (removed.isEmpty()) {
      return piece;
    }
    List<Row> kept = new ArrayList<>();
    for (Row row : piece) {
      Row identity = definition.identityOf(row);
      if (removed.containsKey(identity)) {
        removed.computeIfPresent(identity, (same, copies) -> copies == 1 ? null : copies - 1);
      } else {
        kept.add(row);
      }
    }
    return kept;
  }
}

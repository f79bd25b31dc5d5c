package io.pgsluice.harness.simulation;

import io.pgsluice.control.Scope;
import io.pgsluice.model.Change;
import io.pgsluice.model.Key;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.sink.apply.Collapse;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.apply.ShadowWriter;
import io.pgsluice.sink.stage.Entry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Stands in for one table of the target, with hard deletes. */
final class TargetRows {
  final List<Row> rows = new ArrayList<>();

  /** A keyless shadow's deletes of rows that may not have come yet. */
  private final List<Row> owed = new ArrayList<>();

  /** The commit LSN of each change that it took as a live table. */
  final List<Lsn> applied = new ArrayList<>();

  TargetRows copy() {
    TargetRows copy = new TargetRows();
    copy.rows.addAll(rows);
    copy.owed.addAll(owed);
    copy.applied.addAll(applied);
    return copy;
  }

  TargetRows settled() {
    TargetRows settled = new TargetRows();
    settled.rows.addAll(rows);
    owed.forEach(settled.rows::remove);
    return settled;
  }

  /**
   * Writes as the sink's SQL does: a shadow appends until it is indexed, and all else is collapsed.
   */
  final class Writer implements ShadowWriter {
    private final TableDefinition definition;
    private final boolean shadow;
    private final boolean increment;
    private final Collapse collapse;
    private boolean indexed;

    Writer(TableDefinition definition, boolean shadow, boolean indexed, boolean increment) {
      this.increment = increment;
      this.definition = definition;
      this.shadow = shadow;
      this.indexed = indexed;
      this.collapse = new Collapse(definition);
    }

    @Override
    public void write(Entry entry, long sequence) {
      if (!shadow) {
        applied.add(entry.commit().lsn());
      }
      if (entry.op() == Op.TRUNCATE) {
        flush();
        rows.clear();
        owed.clear();
      } else if (!definition.keyed()) {
        writeKeyless(entry.change());
      } else if (!indexed && entry.op() == Op.READ) {
        rows.add(entry.change().newRow());
      } else {
        index();
        collapse.add(entry.change(), sequence);
      }
    }

    @Override
    public void flush() {
      List<Row> before = List.copyOf(rows);
      for (Collapse.Version version : collapse.drain()) {
        Key key = definition.keyOf(version.row());
        rows.removeIf(row -> definition.keyOf(row).equals(key));
        if (!version.deleted()) {
          Row origin =
              before.stream()
                  .filter(row -> definition.keyOf(row).equals(version.origin()))
                  .findAny()
                  .orElse(definition.rowOf(key));
          rows.add(version.row().over(origin));
        }
      }
    }

    @Override
    public void index() {
      if (increment && !indexed) {
        Map<Key, Row> latest = new LinkedHashMap<>();
        rows.forEach(row -> latest.put(definition.keyOf(row), row));
        rows.clear();
        rows.addAll(latest.values());
      }
      Guarantee.ONCE.require(
          indexed
              || !definition.keyed()
              || rows.stream().map(definition::keyOf).distinct().count() == rows.size(),
          () -> "a read of " + definition.table() + " has appended a key twice");
      indexed = true;
    }

    @Override
    public void clear(Scope scope) {
      throw new IllegalStateException("No table has partitions");
    }

    @Override
    public boolean indexed() {
      return indexed;
    }

    private void writeKeyless(Change change) {
      if (change.before() != null && shadow) {
        owed.add(change.oldRow());
      } else if (change.before() != null && !rows.remove(change.oldRow())) {
        throw new Diverged(
            definition.table(), "The source changed a row that the target does not have.");
      }
      if (change.after() != null) {
        rows.add(change.newRow());
      }
    }
  }
}

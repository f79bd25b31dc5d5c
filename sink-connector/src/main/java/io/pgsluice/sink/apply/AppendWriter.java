package io.pgsluice.sink.apply;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.Change;
import io.pgsluice.model.Key;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.layout.RowHash;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.stage.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Adds a row for each change. Unchanged cells come from the key's row before, and a key that is
 * deleted already is not deleted again.
 */
final class AppendWriter implements TableWriter {
  private static final long SLICE_WEIGHT = 8 << 20;
  private static final String NULL = "\\N";

  /** A row that depends on what the table had before the slice. */
  private record Dependent(Collapse.Version version, String id, Op op) {}

  private final Session session;
  private final TargetTable table;
  private final TableDefinition definition;
  private final boolean whole;
  private final Appender appender;
  private final RowHash hash;
  private final Collapse collapse;
  private final Pins pins = new Pins();
  private final List<Dependent> dependents = new ArrayList<>();
  private long dependentWeight;
  private long sliceStart = Long.MAX_VALUE;

  AppendWriter(Session session, TargetTable table, boolean whole) {
    this.session = session;
    this.table = table;
    this.definition = table.definition();
    this.whole = whole;
    this.appender = new Appender(session, table);
    this.hash = new RowHash(definition);
    this.collapse = new Collapse(definition);
  }

  @Override
  public void write(Entry entry, long sequence) {
    if (entry.op() == Op.TRUNCATE) {
      flush();
      add(Row.of(new String[definition.columns().size()]), sequence, entry.id(), Op.TRUNCATE);
      return;
    }
    Change change = entry.change();
    boolean replaces =
        change.op() == Op.UPDATE
            && (definition.keyed() ? change.changesKey() : change.before() != null);
    String oldId = replaces ? entry.id() + ":old" : entry.id();
    Op op = replaces ? Op.CREATE : change.op();
    if (!definition.keyed()) {
      Optional.ofNullable(change.before()).ifPresent(row -> add(row, sequence, oldId, Op.DELETE));
      Optional.ofNullable(change.after()).ifPresent(row -> add(row, sequence, entry.id(), op));
      return;
    }
    Key oldKey = change.oldKey();
    Collapse.Version earlier = collapse.last(oldKey);
    collapse.add(change, sequence);
    sliceStart = Math.min(sliceStart, replaces ? sequence - 1 : sequence);
    if ((replaces || op == Op.DELETE) && (earlier == null || !earlier.deleted())) {
      Collapse.Version deletion = requireNonNull(collapse.last(oldKey));
      if (earlier == null) {
        dependents.add(new Dependent(deletion, oldId, Op.DELETE));
      } else {
        add(definition.rowOf(oldKey), deletion.sequence(), oldId, Op.DELETE);
      }
    }
    if (op != Op.DELETE) {
      Collapse.Version version = requireNonNull(collapse.last(change.newKey()));
      if (version.row().partial()) {
        dependents.add(new Dependent(version, entry.id(), op));
        dependentWeight += version.row().weight();
      } else {
        add(version.row(), sequence, entry.id(), op);
      }
    }

    if (!pins.add(entry) || collapse.weight() + dependentWeight >= SLICE_WEIGHT) {
      flush();
    }
  }

  @Override
  public void flush() {
    appender.flush();
    if (!dependents.isEmpty()) {
      Given given =
          new Given(
                  table,
                  dependents.stream().map(Dependent::version).toList(),
                  Collapse.Version::deleted)
              .flag("deleted", Collapse.Version::deleted)
              .text("id", dependents.stream().map(Dependent::id).toList())
              .text("op", dependents.stream().map(dependent -> dependent.op().code()).toList())
              .rows();
      String origin = given.origins(version -> true);
      // A filter makes deletes of rows that the table never had.
      session.update(
          "insert into "
              + table.sql()
              + " ("
              + String.join(", ", table.allColumns())
              + ") select v.seq, v.deleted, v.id, v.op, "
              + Sql.list(definition.columns().size(), i -> given.value(i, "o."))
              + " from "
              + given.sql()
              + " left join lateral ("
              + History.latestSql(
                  table,
                  origin,
                  "(v.deleted or not _sluice_deleted) and _sluice_seq < " + sliceStart)
              + ") o on true where not v.deleted or not coalesce(o._sluice_deleted, "
              + whole
              + ")",
          given.parameters());
    }
    dependents.clear();
    dependentWeight = 0;
    collapse.drain();
    pins.clear();
    sliceStart = Long.MAX_VALUE;
  }

  private void add(Row row, long sequence, String id, Op op) {
    boolean deleted = op == Op.DELETE || op == Op.TRUNCATE;
    if (table.hashed()) {
      appender.add(row, sequence, deleted, id, op.code(), op == Op.TRUNCATE ? NULL : hash.of(row));
    } else {
      appender.add(row, sequence, deleted, id, op.code());
    }
  }
}

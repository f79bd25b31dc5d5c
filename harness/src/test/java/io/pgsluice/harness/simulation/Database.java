package io.pgsluice.harness.simulation;

import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.Snapshot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Stands in for the source: its rows, its log and its slot. A transaction begins, commits to the
 * log, and only later becomes visible and frees its locks.
 */
final class Database {
  /** A row's new version under an id, or null if there is none. */
  private record Write(Table table, String id, Row row) {}

  static final class Transaction {
    final long xid;
    final List<Table> tables;
    final List<Change> changes = new ArrayList<>();
    private final List<Write> writes = new ArrayList<>();
    Commit commit;

    Transaction(long xid, List<Table> tables) {
      this.xid = xid;
      this.tables = tables;
    }

    Lsn end() {
      return new Lsn(commit.lsn().value() + 1);
    }

    boolean truncates(Table table) {
      return changes.stream().anyMatch(change -> change.op() == Op.TRUNCATE && table.has(change));
    }
  }

  /** Gives all stamps as many digits. */
  private static final long STAMP_BASE = 10_000_000_000L;

  final List<Transaction> log = new ArrayList<>();

  /** What queries could see of the keyless table, which is not in the order of the log. */
  final List<List<Row>> shown = new ArrayList<>();

  final boolean standby;
  Lsn confirmed;

  /** Whether a run put the slot where it is. */
  boolean signed;

  /** The run that streams from the slot. */
  Object slotHolder;

  private final Fate fate;
  private final List<NavigableMap<String, Row>> committed = new ArrayList<>();
  private final List<NavigableMap<String, Row>> visible = new ArrayList<>();
  private final NavigableMap<Long, List<List<Row>>> history = new TreeMap<>();
  private final List<Transaction> running = new ArrayList<>();
  private long wal = 10;
  private long nextXid;
  private long xmax;
  private int values;

  Database(Fate fate, boolean standby) {
    this.standby = standby;
    this.fate = fate;
    // The log's 32 bits of a transaction id wrap around in some seeds.
    xmax = fate.oneIn(4) ? (1L << 32) - 5 : 100;
    nextXid = xmax;
    for (Table table : Table.ALL) {
      NavigableMap<String, Row> rows = new TreeMap<>();
      for (int left = fate.below(12); left > 0; left--) {
        String id = anyId();
        rows.put(id, newRow(table, id, 0));
      }
      committed.add(rows);
      visible.add(new TreeMap<>(rows));
    }
    remember(0);
    shown.add(List.copyOf(visible(Table.KEYLESS).values()));
    confirmed = new Lsn(wal);
  }

  void step() {
    if (running.isEmpty() || (running.size() < 3 && fate.oneIn(3))) {
      // As in Postgres, no transaction has the id 0.
      nextXid += (int) nextXid == 0 ? 1 : 0;
      running.add(new Transaction(nextXid++, List.of(fate.pick(Table.ALL), fate.pick(Table.ALL))));
    }
    // The oldest lingers.
    Transaction transaction = fate.oneIn(3) ? fate.pick(running) : running.get(running.size() - 1);
    if (transaction.commit == null) {
      commit(transaction);
    } else {
      reveal(transaction);
    }
  }

  void finishTransactions() {
    List.copyOf(running).forEach(this::reveal);
  }

  Lsn end() {
    return new Lsn(wal);
  }

  /** Writes something that is no change. */
  Lsn mark() {
    return new Lsn(++wal);
  }

  Snapshot snapshot() {
    return new Snapshot(
        xmax,
        running.stream()
            .map(open -> open.xid)
            .filter(xid -> xid < xmax)
            .collect(Collectors.toSet()));
  }

  Set<String> writers(Table table) {
    return running.stream()
        .filter(open -> open.tables.contains(table))
        .map(open -> "" + open.xid)
        .collect(Collectors.toSet());
  }

  Set<Long> open() {
    return running.stream().map(open -> open.xid).collect(Collectors.toSet());
  }

  long oldestXid() {
    return open().stream().min(Long::compare).orElse(nextXid);
  }

  static long writerOf(Row row) {
    return Long.parseLong(row.cell(1).substring(0, row.cell(1).indexOf('v'))) - STAMP_BASE;
  }

  boolean locked(Table table) {
    return running.stream().anyMatch(open -> open.truncates(table));
  }

  NavigableMap<String, Row> visible(Table table) {
    return visible.get(table.index);
  }

  /** The rows after all transactions that committed before the position. */
  List<Row> rowsAt(Table table, Lsn position) {
    return history.lowerEntry(position.value()).getValue().get(table.index);
  }

  Stream<List<Row>> everyState(Table table) {
    return history.values().stream().map(state -> state.get(table.index));
  }

  private void commit(Transaction transaction) {
    transaction.commit = new Commit(new Lsn(wal), transaction.xid & 0xffffffffL, fate.millis());
    for (int left = 1 + fate.below(4); left > 0; left--) {
      Table table = fate.pick(transaction.tables);
      if (writers(table).size() == 1 && fate.strikes(Fault.TRUNCATION, 25)) {
        List.copyOf(committed.get(table.index).keySet())
            .forEach(id -> write(transaction, table, id, null));
        record(transaction, table, Op.TRUNCATE, null, null);
      } else if (!locked(table) || transaction.truncates(table)) {
        changeRow(transaction, table, anyId(), anyId());
      }
    }
    log.add(transaction);
    fate.note(
        () ->
            "Commit at "
                + transaction.commit.lsn()
                + ": "
                + transaction.changes.stream().map(Database::describe).toList());
    remember(wal);
    wal += 1 + fate.below(2);
  }

  private void changeRow(Transaction transaction, Table table, String id, String otherId) {
    boolean locked =
        running.stream()
            .filter(other -> other != transaction)
            .flatMap(other -> other.writes.stream())
            .anyMatch(
                write ->
                    write.table() == table
                        && (write.id().equals(id) || write.id().equals(otherId)));
    if (locked) {
      return;
    }
    NavigableMap<String, Row> rows = committed.get(table.index);
    Row old = rows.get(id);
    Row identity = table.keyed() ? Row.of(id, null, null) : old;
    if (old == null) {
      record(
          transaction,
          table,
          Op.CREATE,
          null,
          write(transaction, table, id, newRow(table, id, transaction.xid)));
    } else if (fate.oneIn(4)) {
      write(transaction, table, id, null);
      record(transaction, table, Op.DELETE, identity, null);
    } else {
      String newId = rows.containsKey(otherId) || fate.oneIn(3) ? id : otherId;
      boolean keepsDocument = table.keyed() && !fate.oneIn(4);
      Row fresh = newRow(table, newId, transaction.xid);
      write(transaction, table, id, null);
      write(
          transaction,
          table,
          newId,
          keepsDocument ? Row.of(newId, fresh.cell(1), old.cell(Table.DOCUMENT)) : fresh);
      record(
          transaction,
          table,
          Op.UPDATE,
          table.keyed() && newId.equals(id) ? null : identity,
          keepsDocument
              ? Row.of(
                  new String[] {newId, fresh.cell(1), null},
                  BitSet.valueOf(new long[] {1 << Table.DOCUMENT}))
              : fresh);
    }
  }

  private void record(Transaction transaction, Table table, Op op, Row before, Row after) {
    transaction.changes.add(new Change(table.definition(), op, before, after, transaction.commit));
  }

  private Row write(Transaction transaction, Table table, String id, Row row) {
    transaction.writes.add(new Write(table, id, row));
    committed.get(table.index).compute(id, (key, earlier) -> row);
    return row;
  }

  private void reveal(Transaction transaction) {
    transaction.writes.forEach(
        write -> visible(write.table()).compute(write.id(), (key, earlier) -> write.row()));
    running.remove(transaction);
    shown.add(List.copyOf(visible(Table.KEYLESS).values()));
    xmax = Math.max(xmax, transaction.xid + 1);
  }

  private static String describe(Change change) {
    return change.definition().table().name()
        + " "
        + change.op().code()
        + (change.before() == null ? "" : " from " + change.oldRow().cell(0))
        + (change.after() == null
            ? ""
            : " " + change.newRow().cell(0) + "=" + change.newRow().cell(1));
  }

  private void remember(long commitLsn) {
    history.put(commitLsn, committed.stream().map(rows -> List.copyOf(rows.values())).toList());
  }

  private String anyId() {
    return Character.toString('a' + fate.below(14));
  }

  /**
   * A keyless table has twins. A keyed row's value starts with its writer, and so rises with the
   * time at which that began.
   */
  private Row newRow(Table table, String id, long xid) {
    values++;
    return table.keyed()
        ? Row.of(id, (STAMP_BASE + xid) + "v" + values, "d" + values)
        : Row.of("-", "v" + fate.below(5), "d");
  }
}

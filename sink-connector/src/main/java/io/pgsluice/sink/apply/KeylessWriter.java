package io.pgsluice.sink.apply;

import io.pgsluice.model.Change;
import io.pgsluice.model.Op;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.RowHash;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.stage.Entry;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Treats a keyless table as a multiset: adds the new rows of a slice, then takes away one copy for
 * each old row.
 */
final class KeylessWriter implements TableWriter {
  private static final int SLICE_ROWS = 20_000;

  /** What becomes of a row that is deleted. */
  enum Removal {
    HARD,
    SOFT,
    /**
     * In a shadow the row may not have come yet, so a copy marked deleted is added, to cancel it
     * later.
     */
    DEFERRED
  }

  private final Session session;
  private final TargetTable table;
  private final Removal removal;
  private final Appender appender;
  private final RowHash hash;
  private final boolean whole;
  private final Map<String, Long> erased = new HashMap<>();
  private final Map<String, Long> marked = new HashMap<>();
  private long lastSequence;

  /** Unless it is {@code whole}, the table lacks the rows from before its first change. */
  KeylessWriter(Session session, TargetTable table, Removal removal, boolean whole) {
    this.session = session;
    this.table = table;
    this.removal = removal;
    this.appender = new Appender(session, table);
    this.hash = new RowHash(table.definition());
    this.whole = whole;
  }

  @Override
  public void write(Entry entry, long sequence) {
    lastSequence = sequence;
    if (entry.op() == Op.TRUNCATE) {
      flush();
      Truncation.apply(session, table, removal == Removal.SOFT, sequence);
      return;
    }
    Change change = entry.change();
    if (change.before() != null && removal == Removal.DEFERRED) {
      appender.add(change.oldRow(), sequence, true, hash.of(change.oldRow()));
    } else if (change.before() != null) {
      // An update replaces its row, as it does in a keyed table.
      (removal == Removal.SOFT && change.op() == Op.DELETE ? marked : erased)
          .merge(hash.of(change.oldRow()), 1L, Long::sum);
    }
    if (change.after() != null) {
      appender.add(change.newRow(), sequence, false, hash.of(change.newRow()));
    }
    if (erased.size() + marked.size() >= SLICE_ROWS) {
      flush();
    }
  }

  @Override
  public void flush() {
    appender.flush();
    remove(erased, false);
    remove(marked, true);
  }

  private void remove(Map<String, Long> copies, boolean soft) {
    if (copies.isEmpty()) {
      return;
    }
    long[] counts = copies.values().stream().mapToLong(Long::longValue).toArray();
    long removed =
        session.update(
            table.deleteSql(soft, "wanted.seq")
                + "(select ?::int8 as seq, found.* from unnest(?::text[], ?::int8[]) given (hash,"
                + " copies), lateral (select tableoid as part, ctid as place from "
                + table.sql()
                + " k where _sluice_hash = given.hash::uuid and not _sluice_deleted limit"
                + " given.copies) found) wanted where t.ctid = wanted.place and t.tableoid ="
                + " wanted.part",
            lastSequence,
            copies.keySet().toArray(String[]::new),
            counts);
    if (whole && removed != LongStream.of(counts).sum()) {
      throw new Diverged(
          table.definition().table(),
          "The source changed a row that " + table.name() + " does not have.");
    }
    copies.clear();
  }
}

package io.pgsluice.sink.apply;

import static java.util.stream.Collectors.joining;

import io.pgsluice.control.Scope;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Op;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.ddl.Tenancy;
import io.pgsluice.sink.layout.RowHash;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.stage.Entry;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The table that a read fills. A keyed one takes plain appends until something could meet a key
 * that is there already.
 */
public final class Shadow implements ShadowWriter {
  private final Session session;
  private final TargetTable table;
  private final Appender appender;
  private final TableWriter merger;
  private final boolean increment;
  private boolean indexed;

  public Shadow(Session session, Loading loading, TableDefinition definition) {
    this.session = session;
    this.table = TargetTable.shadow(loading.shadow(), definition);
    this.indexed = loading.indexed();
    this.increment = loading.sync().increment();
    this.appender = new Appender(session, table);
    this.merger =
        table.definition().keyed()
            ? new KeyedWriter(session, table, false)
            : new KeylessWriter(session, table, KeylessWriter.Removal.DEFERRED, true);
  }

  public static void drop(Session session, TableName shadow) {
    session.execute("drop table if exists " + Sql.name(shadow));
  }

  @Override
  public void write(Entry entry, long sequence) {
    if (table.definition().keyed() && !indexed) {
      if (entry.op() == Op.READ) {
        appender.add(entry.change().newRow(), sequence, false);
        return;
      }
      index();
    }
    merger.write(entry, sequence);
  }

  @Override
  public void flush() {
    appender.flush();
    merger.flush();
  }

  @Override
  public void index() {
    if (!indexed) {
      flush();
      if (increment && table.definition().keyed()) {
        // A row whose cursor moves during a read can come in two of its chunks.
        session.execute(
            "delete from %1$s where ctid = any (array(select ctid from (select ctid, row_number() over (partition by %2$s order by _sluice_seq desc) from %1$s) s where row_number > 1))"
                .formatted(table.sql(), table.key("")));
      }
      buildIndex();
      indexed = true;
    }
  }

  private void buildIndex() {
    try {
      session.execute(table.indexSql());
    } catch (SluiceException e) {
      throw e.hasState("23505")
          ? new Diverged(table.definition().table(), "A read had two rows with the same key.")
          : e;
    }
  }

  @Override
  public boolean indexed() {
    return indexed;
  }

  @Override
  public void clear(Scope scope) {
    flush();
    index();
    session.execute("delete from " + table.sql() + " where " + table.within(scope));
  }

  public TargetTable table() {
    return table;
  }

  void rename(TargetTable target) {
    session.execute(
        IntStream.range(0, target.columns().size())
            .mapToObj(
                i ->
                    "alter table "
                        + table.sql()
                        + " rename "
                        + table.column(i)
                        + " to "
                        + target.column(i))
            .collect(joining("; ")));
    Tenancy.rename(session, table.name(), target.name());
  }

  /** Keeps what a table with only the columns at these positions needs of a read of this scope. */
  void narrow(List<Integer> positions, @Nullable Scope scope) {
    flush();
    if (scope != null) {
      session.execute(
          "delete from " + table.sql() + " where " + table.within(scope) + " is not true");
    }
    if (table.hashed() && positions.size() < table.columns().size()) {
      RowHash.renew(session, table.only(positions));
    }
  }

  /** Leaves it holding exactly the source's rows, indexed. */
  void settle() {
    settleRows();
    index();
  }

  public void settleRows() {
    flush();
    if (!table.definition().keyed()) {
      session.execute(
          """
          delete from %1$s where ctid = any (array(
            select place from (
              select ctid as place, row_number() over (partition by _sluice_hash, _sluice_deleted) as copy,
                count(*) filter (where _sluice_deleted) over (partition by _sluice_hash) as deletes
              from %1$s where _sluice_hash in (select _sluice_hash from %1$s where _sluice_deleted)) copies
            where copy <= deletes))\
          """
              .formatted(table.sql()));
    }
  }
}

package io.pgsluice.sink.apply;

import io.pgsluice.control.BatchId;
import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.wire.Stamp;
import java.util.Optional;

/** Writes the differences between a finished read and a table that exists. */
record Reconciliation(Session session, TargetTable shadow, TargetTable target, boolean soft) {
  void run(long sequence, Optional<DeadLetters> deadLetters) {
    String delete = target.deleteSql(soft, Long.toString(sequence));
    String missing;
    if (target.definition().keyed()) {
      String sameKey = "(" + target.key("t.") + ") = (" + shadow.key("s.") + ")";
      session.execute(
          delete
              + "(select) nothing where not t._sluice_deleted and not exists (select from "
              + shadow.sql()
              + " s where "
              + sameKey
              + ")");
      missing =
          "select * from "
              + shadow.sql()
              + " s where not exists (select from "
              + target.sql()
              + " t where "
              + sameKey
              + " and not t._sluice_deleted and "
              + rowText(target, "t.")
              + " = "
              + rowText(shadow, "s.")
              + ")";
    } else {
      session.execute(
          delete
              + "("
              + surplus(target, shadow)
              + ") s where t.ctid = s.ctid and t.tableoid = s.tableoid");
      missing = surplus(shadow, target);
    }
    deadLetters.ifPresentOrElse(letters -> sift(missing, letters), () -> insert(missing));
  }

  private void insert(String rows) {
    session.execute(
        "insert into "
            + target.sql()
            + " as t ("
            + String.join(", ", target.allColumns())
            + ") select "
            + String.join(", ", shadow.allColumns())
            + " from ("
            + rows
            + ") s"
            + (target.definition().keyed() ? target.upsertSql() : ""));
  }

  private void sift(String rows, DeadLetters deadLetters) {
    String numbered =
        Sql.name(new TableName(shadow.name().schema(), shadow.name().name() + "_rows"));
    session.execute(
        "create unlogged table "
            + numbered
            + " as select row_number() over () - 1 as _sluice_id, "
            + String.join(", ", shadow.allColumns())
            + " from ("
            + rows
            + ") s; create index on "
            + numbered
            + " (_sluice_id)");
    new Sieve(
            session,
            (from, to) ->
                insert(
                    "select * from "
                        + numbered
                        + " where _sluice_id >= "
                        + from
                        + " and _sluice_id < "
                        + to),
            (number, cause) ->
                reject(numbered + " where _sluice_id = " + number, cause, deadLetters))
        .sift(0, Long.parseLong(session.text("select count(*) from " + numbered)));
    session.execute("drop table " + numbered);
  }

  private void reject(String from, RuntimeException cause, DeadLetters deadLetters) {
    TableDefinition definition = target.definition();
    int columns = definition.columns().size();
    session.copyOut(
        "select " + Sql.list(columns, shadow::column) + " from " + from,
        columns,
        row -> {
          deadLetters.add(
              new Change(definition, Op.READ, null, row, new Commit(Lsn.ZERO, 0, 0)),
              new Stamp(definition.id(), new BatchId("", 0), 0),
              new Partition(definition.topic(), -1),
              -1,
              cause);
          return true;
        });
  }

  /** The copies of each row that one keyless table has beyond those of the other. */
  private static String surplus(TargetTable table, TargetTable other) {
    return "select a.* from (select tableoid, ctid, "
        + String.join(", ", table.allColumns())
        + ", row_number() over (partition by _sluice_hash) as _sluice_id from "
        + table.sql()
        + " where not _sluice_deleted) a"
        + " left join (select _sluice_hash, count(*) as copies from "
        + other.sql()
        + " where not _sluice_deleted group by 1) b using (_sluice_hash) where a._sluice_id >"
        + " coalesce(b.copies, 0)";
  }

  /** As text, since not every type has equality, and some that do ignore differences. */
  private static String rowText(TargetTable table, String qualifier) {
    return "row(" + Sql.list(table.columns().size(), i -> qualifier + table.column(i)) + ")::text";
  }
}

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
record Reconciliation(Session session, TargetTable shadow, Differences differences) {
  /** Only a {@code whole} read tells which rows are gone. */
  void run(boolean whole, Optional<DeadLetters> deadLetters) {
    if (whole) {
      session.execute(differences.removalSql());
    }
    deadLetters.ifPresentOrElse(
        letters -> sift(differences.missingSql(), letters), () -> insert(differences.missingSql()));
  }

  private void insert(String rows) {
    session.execute(differences.insertSql(rows));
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
    TableDefinition definition = shadow.definition();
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
}

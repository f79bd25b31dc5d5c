package io.pgsluice.sink.mirror;

import static java.util.stream.Collectors.joining;

import io.pgsluice.control.Scope;
import io.pgsluice.control.Sync;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Column;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.layout.RowHash;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.schema.Actor;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Moves rows between a shadow and a mirror's table. */
record Transfer(Session session, MirrorTable table, TargetTable shadow) {
  private static final String WINDOW = "pg_temp._sluice_rows";

  public boolean tableHasRows() {
    AtomicBoolean found = new AtomicBoolean();
    table.write(session, actor -> found.set(actor.hasRows(table.traits().fromSql())));
    return found.get();
  }

  /**
   * Puts a read's rows in place of those that it is of. With row operations, so that no reader sees
   * the table empty.
   */
  public void fill(Sync sync) {
    table.requireFit(true);
    TargetTable written = table.written();
    Scope scope = sync.scope();
    IntFunction<String> cell =
        i ->
            (table.positions().get(i) < 0
                    ? Sql.literal(written.definition().columns().get(i).fill())
                    : "s." + shadow.column(table.positions().get(i)))
                + "::"
                + written.castSql(i);
    if (scope != null && !written.definition().numbers().containsAll(scope.columns())) {
      throw SluiceException.fatal("Its table lacks a column of its partitions' bounds");
    }
    Planner.withScans(
        session,
        () ->
            through(
                "select",
                (actor, rows) -> {
                  if (sync.whole() || scope != null) {
                    actor.run(
                        "delete from "
                            + table.traits().fromSql()
                            + " t where "
                            + written.within(scope));
                  }
                  actor.run(
                      table.insertSql()
                          + "select "
                          + Sql.list(table.stored(), cell::apply)
                          + " from "
                          + rows
                          + " s where not _sluice_deleted and "
                          + shadow.within(scope));
                }));
  }

  /** The same for a read of the whole table that found no row. */
  public void clear() {
    table.requireFit(true);
    table.write(session, actor -> actor.run("delete from " + table.traits().fromSql()));
  }

  /** Copies the table's rows to an empty shadow, which can then take its changes. */
  public void copy() {
    List<Column> columns = table.sent().columns();
    String cells =
        IntStream.range(0, columns.size())
            .mapToObj(
                i ->
                    ", "
                        + (table.positions().contains(i)
                            ? TargetTable.textSql(
                                table.written().column(table.positions().indexOf(i)))
                            : Sql.literal(columns.get(i).fill()))
                        + "::"
                        + shadow.castSql(i))
            .collect(joining());
    through(
        "insert",
        (actor, rows) ->
            actor.run(
                "insert into "
                    + rows
                    + " (_sluice_seq"
                    + IntStream.range(0, columns.size())
                        .mapToObj(i -> ", " + shadow.column(i))
                        .collect(joining())
                    + ") select 0"
                    + cells
                    + " from "
                    + table.traits().fromSql()));
    if (shadow.hashed()) {
      RowHash.renew(session, shadow);
    }
  }

  /** The table's owner may not use the sink's schema, so it gets a view of this one shadow. */
  private void through(String privilege, BiConsumer<Actor, String> work) {
    String role = table.role();
    if (role != null) {
      session.execute(
          "create view "
              + WINDOW
              + " as table "
              + shadow.sql()
              + "; grant "
              + privilege
              + " on "
              + WINDOW
              + " to "
              + Sql.name(role));
    }
    table.write(session, actor -> work.accept(actor, role == null ? shadow.sql() : WINDOW));
    if (role != null) {
      session.execute("drop view " + WINDOW);
    }
  }
}

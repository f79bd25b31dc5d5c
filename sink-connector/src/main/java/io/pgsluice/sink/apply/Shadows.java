package io.pgsluice.sink.apply;

import static java.util.stream.Collectors.joining;

import io.pgsluice.control.Sync;
import io.pgsluice.model.Digest;
import io.pgsluice.model.Ids;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.config.Writing;
import io.pgsluice.sink.ddl.Succession;
import io.pgsluice.sink.layout.Names;
import io.pgsluice.sink.layout.RowHash;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Ledger;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.Schemas;
import io.pgsluice.sink.ledger.TableState;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Creates the tables that reads fill, and those that stand in for a held table. */
public record Shadows(Session session, SinkConfig config) {
  /**
   * One that is to become a table is made in that table's schema, whose default privileges it then
   * has.
   */
  public TableName create(TableDefinition definition, String id, Sync sync) {
    TableName name = name(definition, id);
    Schemas.ensure(session, name.schema());
    Shadow.drop(session, name);
    session.execute(TargetTable.shadow(name, definition).createSql(session));
    if (!config.mirrors() && Writing.of(config, definition, sync).appends()) {
      session.execute("alter table " + Sql.name(name) + " add " + History.READ_ID);
    }
    return name;
  }

  public TableName name(TableDefinition definition, String id) {
    return new TableName(
        config.mirrors()
            ? Ledger.SCHEMA
            : new Names(config.settings()).table(definition.table()).schema(),
        "_sluice_read_" + Digest.of(config.name() + "/" + id, 16));
  }

  /** A shadow with a live table's rows, under the next definition. */
  Loading standIn(TableState.Live live, Succession succession) {
    TargetTable from = TargetTable.of(live, succession.earlier());
    String history = from.sql() + " where " + History.sinceTruncation(from);
    // A keyless shadow cancels a row with each deleted copy, as an appended table does.
    String rows =
        !from.appended()
            ? from.sql() + " where not _sluice_deleted"
            : !from.definition().keyed()
                ? history
                : "(select distinct on ("
                    + from.key("")
                    + ") * from "
                    + history
                    + " order by "
                    + from.key("")
                    + ", _sluice_seq desc) latest where not _sluice_deleted";
    return Loading.copy(succession.next(), copy(from, rows, succession, Sync.CDC));
  }

  /**
   * Takes a read that waits to be put in place to the next definition, and drops one that is under
   * way.
   */
  public TableState follow(
      TableState state, Function<String, TableDefinition> definitions, TableDefinition next) {
    Loading loading = state.loading();
    if (loading == null || loading.definition().equals(next.id())) {
      return state;
    }
    Succession succession = new Succession(definitions.apply(loading.definition()), next);
    if (loading.finished() != null && succession.needsNoRead()) {
      return state.withLoading(redefine(loading, succession));
    }
    Shadow.drop(session, loading.shadow());
    return state.withLoading(null);
  }

  /** The same rows in a shadow of the next definition. */
  private Loading redefine(Loading loading, Succession succession) {
    TargetTable from = TargetTable.shadow(loading.shadow(), succession.earlier());
    TableName copy = copy(from, from.sql(), succession, loading.sync());
    Shadow.drop(session, loading.shadow());
    return loading.redefined(succession.next(), copy);
  }

  private TableName copy(TargetTable from, String rows, Succession succession, Sync sync) {
    TableDefinition next = succession.next();
    TargetTable to = TargetTable.shadow(create(next, Ids.random(), sync), next);
    List<Integer> origins = succession.origins();
    Stream<String> cells =
        IntStream.range(0, origins.size())
            .mapToObj(
                i ->
                    (origins.get(i) < 0
                            ? Sql.literal(next.columns().get(i).fill())
                            : from.columns().get(origins.get(i)).isEmpty()
                                ? "null"
                                : TargetTable.textSql(from.column(origins.get(i))))
                        + "::"
                        + to.castSql(i));
    session.execute(
        "insert into "
            + to.sql()
            + " ("
            + String.join(", ", to.allColumns())
            + ") select "
            + Stream.concat(to.bookkeeping().keySet().stream(), cells).collect(joining(", "))
            + " from "
            + rows);
    if (to.hashed()) {
      RowHash.renew(session, to);
    }
    return to.name();
  }
}

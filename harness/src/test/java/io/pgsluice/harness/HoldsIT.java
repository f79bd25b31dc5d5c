package io.pgsluice.harness;

import static io.pgsluice.harness.HoldScenes.HOLDS;
import static io.pgsluice.harness.HoldScenes.TABLE;
import static io.pgsluice.harness.HoldScenes.ask;
import static io.pgsluice.harness.HoldScenes.forEach;
import static io.pgsluice.harness.TestStack.awaitRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.harness.stack.Comparison;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Each policy against each kind of change, and each way out of a hold. */
class HoldsIT {
  @Test
  void eachPolicyHoldsItsChangesAndAReleaseEndsEqual() {
    Map<String, String> policies =
        Map.of(
            "all",
            "schema.policy=allow_all",
            "columns",
            "schema.policy=allow_columns",
            "block",
            "schema.policy=block",
            "ignore",
            "schema.policy=ignore_new",
            "refuse",
            "type.changes=refuse");
    Map<String, String> changes =
        Map.of(
            "add",
                "alter table %1$s add extra int default 5; update %1$s set extra = 6 where id = 1",
            "drop", "alter table %1$s drop n",
            "rename", "alter table %1$s rename n to m; update %1$s set m = 9 where id = 1",
            "widen",
                "alter table %1$s alter v type varchar(9); update %1$s set v = 'much more' where id"
                    + " = 1",
            "rewrite", "alter table %1$s alter n type bigint; update %1$s set n = 5e9 where id = 1",
            "retype", "alter table %1$s alter v type int using length(v) + id",
            "rekey", "alter table %1$s drop constraint %1$s_pkey, add primary key (id, n)",
            "remake", "drop table %1$s;" + TABLE);
    Function<String, List<String>> tablesOf =
        kind -> policies.keySet().stream().map(policy -> policy + "_" + kind).toList();
    List<String> tables =
        changes.keySet().stream().flatMap(kind -> tablesOf.apply(kind).stream()).toList();
    try (Replication replication = TestStack.replication(forEach(tables, TABLE))) {
      policies.forEach((name, setting) -> replication.setSink("table." + name + "_*." + setting));
      replication.start();
      replication.awaitEqual();
      changes.forEach(
          (kind, sql) -> replication.source().execute(forEach(tablesOf.apply(kind), sql)));
      replication.source().execute(forEach(tables, "update %s set other = 'flows'"));
      awaitRows(
          replication,
          "select source_table, held, source_column from " + HOLDS,
          "(block_add,column,extra)",
          "(block_rename,name,m)",
          "(block_widen,column,v)",
          "(block_rewrite,column,n)",
          "(block_retype,column,v)",
          "(block_rekey,table,)",
          "(block_remake,table,)",
          "(columns_retype,column,v)",
          "(ignore_retype,column,v)",
          "(refuse_widen,column,v)",
          "(refuse_rewrite,column,n)",
          "(refuse_retype,column,v)");
      for (String table : tables) {
        awaitRows(
            replication,
            "select distinct other from " + table,
            table.matches("block_re(key|make)") ? "(a)" : "(flows)");
      }
      awaitRows(
          replication,
          "select b.n, w.v, r.n from block_rename b join block_widen w using (id) join"
              + " block_rewrite r using (id) where id = 1",
          "(9,,)");
      assertThat(
              replication
                  .target()
                  .text("select reason from " + HOLDS + " where source_table = 'refuse_widen'"))
          .contains(
              "ALTER TABLE \"public\".\"refuse_widen\" ALTER \"v\" TYPE character varying(9);");
      ask(replication, "release_hold", "true");
      awaitRows(replication, "table " + HOLDS);
      replication.eventually(
          () ->
              assertThat(new Comparison(replication.source(), replication.target()).differences())
                  .containsOnlyKeys(new TableName("public", "ignore_add")));
      awaitRows(replication, "select id, v, n from ignore_add", "(1,one,1)", "(2,two,2)");
    }
  }

  @Test
  void eachWayOutEndsWithTheRightRows() {
    List<String> tables =
        List.of(
            "released",
            "versioned",
            "discarded",
            "by_hand",
            "appended",
            "last",
            "given",
            "grouped");
    try (Replication replication = TestStack.replication(forEach(tables, TABLE))) {
      replication.setSink(
          """
          type.changes=refuse
          table.appended.write.mode=append
          table.last.held.cells=last
          table.given.held.value=held
          table.grouped.held.groups= V, n ; other, none
          """);
      replication.start();
      replication.awaitEqual();
      replication
          .source()
          .execute(
              forEach(
                  tables,
                  """
                  alter table %1$s alter v type text, alter v set storage external;
                  update %1$s set v = repeat('x', 9000), n = 7 where id = 1; update %1$s set id = 5 where id = 1;
                  insert into %1$s values (3, 'three', 3), (4, 'four!', 4); delete from %1$s where id = 4
                  """));
      String live = "select id, v, n from %s where not _sluice_deleted";
      awaitRows(replication, live.formatted("released"), "(5,,7)", "(2,two,2)", "(3,,3)");
      awaitRows(replication, live.formatted("last"), "(5,one,7)", "(2,two,2)", "(3,,3)");
      awaitRows(replication, live.formatted("given"), "(5,held,7)", "(2,two,2)", "(3,held,3)");
      awaitRows(replication, live.formatted("grouped"), "(5,,)", "(2,two,2)", "(3,,)");
      assertThatThrownBy(
              () -> replication.target().text("select pgsluice.release_hold('none')::text"))
          .hasMessageContaining("_sluice_ask");

      TestStack.stopSource(replication);
      TestStack.restart(replication.sinkName());
      ask(replication, "release_hold_as_new", "source_table = 'versioned'");
      ask(replication, "discard_hold", "source_table = 'discarded'");
      ask(
          replication,
          "release_hold",
          "source_table in ('released', 'appended', 'last', 'given'," + " 'grouped')");
      awaitRows(replication, "select source_table from " + HOLDS, "(by_hand)");
      String reason = replication.target().text("select reason from " + HOLDS);
      replication.target().execute(reason.substring(reason.indexOf("ALTER")));
      TestStack.connect().resume(replication.sourceName());
      replication.source().execute(forEach(tables, "insert into %s values (6, 'later', 6)"));
      String lengths = "select id, length(v), n from %s where id > 1";
      for (String table : List.of("released", "by_hand", "last", "given", "grouped")) {
        awaitRows(
            replication,
            lengths.formatted(table),
            "(5,9000,7)",
            "(2,3,2)",
            "(3,5,3)",
            "(4,5,4)",
            "(6,5,6)");
      }
      awaitRows(
          replication,
          "select id, v, length(v__v2) from versioned where id > 1",
          "(5,,9000)",
          "(2,two,3)",
          "(3,,5)",
          "(4,,5)",
          "(6,,5)");
      awaitRows(
          replication, live.formatted("discarded"), "(5,,7)", "(2,two,2)", "(3,,3)", "(6,,6)");
      awaitRows(
          replication,
          "select id, length(v) from appended where not _sluice_deleted",
          "(1,3)",
          "(2,3)",
          "(1,9000)",
          "(5,9000)",
          "(3,5)",
          "(4,5)",
          "(6,5)");
      awaitRows(
          replication, "select tablename from pg_tables where tablename ~ '^_sluice_(held|read)_'");
    }
  }

  @Test
  void onlyBlockHoldsATablesNewName() {
    List<String> policies = List.of("allow_all", "allow_columns", "ignore_new", "block");
    try (Replication replication = TestStack.replication(forEach(policies, TABLE))) {
      policies.forEach(
          policy -> replication.setSink("table." + policy + "*.schema.policy=" + policy));
      replication.start();
      replication.awaitEqual();
      replication
          .source()
          .execute(
              forEach(
                  policies, "delete from %1$s where id = 2; alter table %1$s rename to %1$s_next"));
      awaitRows(replication, "select source_table, held from " + HOLDS, "(block_next,table)");
      ask(replication, "release_hold", "true");
      policies.forEach(
          policy ->
              awaitRows(
                  replication,
                  "select id, _sluice_deleted from " + policy + "_next",
                  "(1,f)",
                  "(2,t)"));
    }
  }

  @Test
  void otherSourcesTopicsFollowThePolicy() {
    try (Replication replication = TestStack.replication("select")) {
      String topic = replication.name() + ".clicks";
      replication.setSink("schema.policy=ignore_new");
      replication.startSink();
      Topic.writeLines(topic, "|{\"a\":1}\n|{\"a\":2,\"b\":2}");
      String rows =
          "select to_jsonb(t) ->> 'a', to_jsonb(t) ->> 'b' from " + Sql.name(topic) + " t";
      awaitRows(replication, rows, "(1,)", "(2,)");
      TestStack.stop(replication.sinkName());
      replication.setSink("schema.policy=block");
      replication.startSink();
      TestStack.connect().resume(replication.sinkName());
      Topic.writeLines(topic, "|{\"a\":3,\"b\":3}");
      assertThat(TestStack.awaitFailure(replication.sinkName()))
          .contains("field b is new", "ADD \"b\" bigint");
    }
  }
}

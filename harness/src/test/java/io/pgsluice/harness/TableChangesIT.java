package io.pgsluice.harness;

import static io.pgsluice.harness.TestStack.awaitRows;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgsluice.harness.stack.Replication;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Table changes on default settings, made while the source runs and while it is stopped. */
class TableChangesIT {
  /** Each line is a transaction. */
  private static void change(Replication replication, boolean stopped, String lines) {
    if (stopped) {
      TestStack.awaitStored(replication);
      TestStack.stopSource(replication);
    }
    lines.lines().forEach(replication.source()::execute);
    if (stopped) {
      TestStack.connect().resume(replication.sourceName());
    }
    replication.awaitEqual();
  }

  private static List<JsonNode> records(Replication replication, String table, String op) {
    return Topic.values(replication.name() + ".public." + table).stream()
        .filter(value -> value.path("op").asText().equals(op))
        .toList();
  }

  @ParameterizedTest(name = "stopped: {0}")
  @ValueSource(booleans = {false, true})
  void columnsFollowWithNoNewRead(boolean stopped) {
    String tables =
        """
        create table %1$s (id int, gone text, old text, tag varchar(3), m mood, last int);
        insert into %1$s values (1, 'g1', 'o1', 'a', 'calm', 1), (2, 'g2', 'o2', 'b', 'calm', 2);
        """;
    String changes =
        """
        delete from %1$s where id = 2
        insert into %1$s values (3, 'g3', 'o3', 'c', 'calm', 3)
        alter table %1$s add filled int[] default '{1,NULL}', add flag boolean default true, add bare float8
        insert into %1$s values (4, 'g4', 'o4', 'd', 'calm', 4, null, false, 0.1); alter table %1$s rename old to new
        alter table %1$s drop gone, add gone int default 7, alter tag type varchar(20)
        alter type mood add value if not exists 'glad'
        insert into %1$s (id, new, tag, m, gone) values (5, 'o5', 'much longer', 'glad', 55)
        """;
    try (Replication replication =
        TestStack.loaded(
            "create type mood as enum ('calm');"
                + tables.formatted("keyed")
                + tables.formatted("bag")
                + "alter table keyed add primary key (id); alter table bag replica identity"
                + " full")) {
      change(replication, stopped, changes.formatted("keyed") + changes.formatted("bag"));
      for (String table : List.of("keyed", "bag")) {
        awaitRows(
            replication,
            "select id, gone__dropped, new, gone, _sluice_deleted from " + table,
            "(1,g1,o1,7,f)",
            "(2,g2,o2,7,t)",
            "(3,g3,o3,7,f)",
            "(4,g4,o4,7,f)",
            "(5,,o5,55,f)");
        change(replication, false, "alter table %1$s rename tag to tag__v2".formatted(table));
        change(
            replication,
            false,
            "alter table %1$s rename tag__v2 to tag; delete from %1$s where id in (1, 4)"
                .formatted(table));
        assertThat(records(replication, table, "r")).hasSize(2);
        assertThat(records(replication, table, "t")).isEmpty();
      }
    }
  }

  @ParameterizedTest(name = "stopped: {0}")
  @ValueSource(booleans = {false, true})
  void aNewReadErasesNoHistoryAndBeginsWithATruncation(boolean stopped) {
    try (Replication replication =
        TestStack.loaded(
            """
            create type mood as enum ('calm');
            create table t (id int primary key, price numeric(6,2), note text);
            insert into t values (1, 1.25, 'one'), (2, 2.75, 'two');
            create table rekeyed (id int primary key, code text);
            insert into rekeyed values (1, 'a'), (2, 'b'), (3, 'a');
            create table moods (id int primary key, m mood); insert into moods values (1, 'calm')
            """)) {
      change(
          replication,
          stopped,
          """
          insert into t values (3, 3.5, 'three'); delete from t where id = 2; delete from rekeyed where id > 1
          alter table t drop note, add note text
          update t set note = 'new' where id = 1
          alter table t alter price type int using price * 100
          alter table rekeyed drop constraint rekeyed_pkey, add primary key (code)
          alter type mood add value 'brief'
          insert into moods values (2, 'brief'); alter type mood rename value 'brief' to 'lasting'
          """);
      awaitRows(
          replication,
          "select id, price, price__v1, note, note__dropped, _sluice_deleted from t",
          "(1,125,1.25,new,one,f)",
          "(2,,2.75,,two,t)",
          "(3,350,3.50,,three,f)");
      awaitRows(
          replication,
          "select id, code, _sluice_deleted from rekeyed union all select -id, code,"
              + " _sluice_deleted from rekeyed__displaced",
          "(1,a,f)",
          "(2,b,t)",
          "(-3,a,t)");
      String ops =
          Topic.values(replication.name() + ".public.t").stream()
              .map(value -> value.path("op").asText())
              .collect(joining());
      assertThat(ops).startsWith("rrcd").endsWith("trr");
    }
  }

  @ParameterizedTest(name = "stopped: {0}")
  @ValueSource(booleans = {false, true})
  void tablesKeepTheirRowsThroughRenamesAndDrops(boolean stopped) {
    String tables =
        Stream.of("renamed", "a", "b", "remade", "viewed", "s.moved")
            .map(
                name ->
                    "create table %1$s (id int primary key, v text); insert into %1$s values (1, '%1$s'), (2, 'deleted');"
                        .formatted(name))
            .collect(joining());
    try (Replication replication = TestStack.replication("create schema s;" + tables)) {
      replication.setSource("tables=*.*");
      replication.start();
      replication.awaitEqual();
      replication
          .target()
          .execute("create view report as select v from viewed where not _sluice_deleted");
      change(
          replication,
          stopped,
          """
          delete from renamed where id = 2; delete from a where id = 2; delete from s.moved where id = 2
          """);
      change(
          replication,
          stopped,
          """
          alter table renamed rename to other; alter schema s rename to z
          alter table a rename to spare; alter table b rename to a; alter table spare rename to b
          drop table viewed; create table viewed (id int primary key, v text); insert into viewed values (7, 'new')
          """);
      change(
          replication,
          stopped,
          """
          insert into remade values (3, 'last')
          drop table remade; create table remade (code text primary key); insert into remade values ('x')
          """);
      String rows = "select v, _sluice_deleted from ";
      awaitRows(replication, rows + "other", "(renamed,f)", "(deleted,t)");
      awaitRows(replication, rows + "z.moved", "(s.moved,f)", "(deleted,t)");
      awaitRows(replication, rows + "b", "(a,f)", "(deleted,t)");
      awaitRows(replication, rows + "remade__dropped", "(remade,f)", "(deleted,f)", "(last,f)");
      awaitRows(replication, rows + "viewed__dropped", "(viewed,f)", "(deleted,f)");
      awaitRows(replication, "table report", "(new)");
      awaitRows(
          replication,
          "select source_table from pgsluice._sluice_tables where state <> 'streaming'",
          "(remade__dropped)",
          "(viewed__dropped)");
    }
  }

  @ParameterizedTest(name = "stopped: {0}, {1}")
  @CsvSource({"false, merge", "true, merge", "false, append"})
  void onlyThePartitionsThatChangedAreReadAgain(boolean stopped, String mode) {
    String table =
        """
        create table %1$s (day date, region text, n int %2$s) partition by range (day);
        create table %1$s_jan partition of %1$s for values from (minvalue) to ('2026-02-01');
        create table %1$s_feb partition of %1$s for values from ('2026-02-01') to ('2026-03-01') partition by list (region);
        create table %1$s_feb_a partition of %1$s_feb for values in ('it''s', 'x, y');
        create table %1$s_feb_b partition of %1$s_feb for values in ('b');
        create table %1$s_mar partition of %1$s for values from ('2026-03-01') to ('2026-04-01');
        create table %1$s_apr (like %1$s including all);
        insert into %1$s values ('2026-01-31', 'a', 1), ('2026-02-01', 'it''s', 2), ('2026-02-01', 'b', 3), ('2026-03-01', 'a', 4);
        insert into %1$s_apr values ('2026-04-01', 'a', 5), ('2026-04-02', 'a', 6);
        """;
    String changes =
        """
        drop table %1$s_jan
        alter table %1$s_feb detach partition %1$s_feb_a
        truncate %1$s_mar
        alter table %1$s_apr replica identity full; alter table %1$s attach partition %1$s_apr for values from ('2026-04-01') to ('2026-05-01'); delete from %1$s where n = 6
        """;
    try (Replication replication =
        TestStack.replication(
            table.formatted("keyed", ", primary key (day, region)") + table.formatted("bag", ""))) {
      replication.setSource("tables=keyed,bag\nkeyless.tables=set_full");
      replication.setSink("write.mode=" + mode);
      replication.start();
      TestStack.awaitStored(replication);
      if (stopped) {
        TestStack.stopSource(replication);
      }
      (changes.formatted("keyed") + changes.formatted("bag"))
          .lines()
          .forEach(replication.source()::execute);
      TestStack.connect().resume(replication.sourceName());
      for (String name : List.of("keyed", "bag")) {
        awaitRows(
            replication,
            mode.equals("merge")
                ? "select n from " + name + " where not _sluice_deleted"
                : "select max(n) from "
                    + name
                    + " group by day, region having sum(case when _sluice_deleted then -1 else 1"
                    + " end) > 0",
            "(3)",
            "(5)");
        assertThat(records(replication, name, "r"))
            .filteredOn(value -> value.at("/after/n").asInt() == 3)
            .hasSize(1);
      }
    }
  }

  @Test
  void swapInTwoStepsLeavesViewsWithTheName() {
    try (Replication replication =
        TestStack.loaded(
            "create table t (id int primary key); insert into t values (1); create table t_new (id"
                + " int primary key, n int); insert into t_new values (2, 2)")) {
      replication
          .target()
          .execute("create view report as select id from t where not _sluice_deleted");
      change(replication, false, "alter table t rename to t_old");
      change(replication, false, "alter table t_new rename to t\ninsert into t_old values (3)");
      awaitRows(replication, "table report", "(2)");
    }
  }

  @Test
  void vacuumFullReadsNothingButARewriteOfTheSameColumnDoes() {
    try (Replication replication =
        TestStack.loaded(
            "create table t (id int primary key); insert into t values (1); alter table t add n int"
                + " default 5; create table u as table t; alter table u add primary key (id), add m"
                + " int default 5")) {
      change(
          replication,
          false,
          "vacuum full t\ninsert into t values (2)\nalter table u alter m type int using m + 1");
      assertThat(records(replication, "t", "r")).hasSize(1);
    }
  }

  @Test
  void sourceThatIsBehindLeavesNoRowOfAPartitionThatWasEmptied() {
    String table =
        "create table %1$s (id int primary key) partition by range (id); create table %1$s_1"
            + " partition of %1$s for values from (0) to (10);";
    try (Replication replication =
        TestStack.loaded(
            table.formatted("dropped")
                + table.formatted("emptied")
                + "create table busy (id int primary key)")) {
      // A paused task is not polled, so its stream stands still while it goes on looking.
      TestStack.pause(replication.sourceName());
      replication.source().execute("insert into busy select generate_series(1, 30000)");
      """
      insert into dropped values (1)
      drop table dropped_1
      create table emptied_2 partition of emptied for values from (10) to (20); insert into emptied values (11); truncate emptied_2
      create table sign (id int primary key)
      """
          .lines()
          .forEach(replication.source()::execute);
      replication.eventually(
          () ->
              assertThat(replication.source().texts("select tablename from pg_publication_tables"))
                  .contains("sign"));
      TestStack.connect().resume(replication.sourceName());
      replication.source().execute("insert into sign values (1)");
      replication.awaitEqual();
    }
  }

  @ParameterizedTest(name = "default partition: {0}")
  @ValueSource(booleans = {false, true})
  void partitionThatCameAndWentUnknownToTheOffsetIsSweptOrReported(boolean unbounded) {
    try (Replication replication =
        TestStack.loaded(
            "create table t (id int primary key) partition by list (id); create table t1 partition"
                + " of t for values in (1); insert into t values (1);"
                + (unbounded ? "create table rest partition of t default" : ""))) {
      TestStack.awaitStored(replication);
      TestStack.stopSource(replication);
      Map<String, Object> earlier =
          new ObjectMapper()
              .convertValue(
                  TestStack.connect().offsets(replication.sourceName()).findParent("lsn"),
                  new TypeReference<>() {});
      TestStack.connect().resume(replication.sourceName());
      change(
          replication,
          false,
          "create table t2 (id int primary key); insert into t2 values (2); alter table t attach"
              + " partition t2 for values in (2)");
      TestStack.stopSource(replication);
      TestStack.connect()
          .alterOffset(replication.sourceName(), Map.of("prefix", replication.name()), earlier);
      replication.source().execute("drop table t2");
      TestStack.connect().resume(replication.sourceName());
      if (unbounded) {
        TestStack.awaitReport(replication, "rows of a partition");
      } else {
        replication.awaitEqual();
      }
    }
  }

  @Test
  void tableThatWasUnloggedForAWhileIsReadAgain() {
    try (Replication replication =
        TestStack.replication(
            """
            create table t (id int primary key, v text); create table narrow (id int primary key);
            create table vacuumed (like t including all); insert into vacuumed values (1);
            create publication everything for all tables
            """)) {
      replication.setSource("publication=everything");
      replication.start();
      replication.awaitEqual();
      String unlogged =
          "alter table %1$s set unlogged; insert into %1$s values (1); alter table %1$s set"
              + " logged\n";
      change(
          replication,
          true,
          unlogged.formatted("t") + unlogged.formatted("narrow") + "vacuum full vacuumed");
      assertThat(records(replication, "vacuumed", "r")).hasSize(1);
    }
  }
}

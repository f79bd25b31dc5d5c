package io.pgsluice.harness;

import static io.pgsluice.harness.TestStack.awaitReason;
import static io.pgsluice.harness.TestStack.awaitRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.model.Digest;
import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The tables that the sink makes. */
class WarehouseIT {
  private static final String TWO_TABLES =
      """
      create table keyed (id int primary key, v text); insert into keyed values (1, 'a'), (2, 'b'), (3, 'c');
      create table keyless (v text); alter table keyless replica identity full; insert into keyless values ('x'), ('x'), ('y');
      """;

  @Test
  void softDeletesKeepTheLastValues() {
    try (Replication replication = TestStack.loaded(TWO_TABLES)) {
      replication
          .source()
          .execute(
              """
              delete from keyed where id = 1; update keyed set id = 20 where id = 2;
              insert into keyed values (4, 'brief'); delete from keyed where id = 4;
              delete from keyless where ctid = '(0,1)'; update keyless set v = 'z' where v = 'y'\
              """);
      awaitRows(
          replication,
          "select id, v, _sluice_deleted from keyed",
          "(1,a,t)",
          "(2,b,t)",
          "(20,b,f)",
          "(3,c,f)",
          "(4,brief,t)");
      awaitRows(replication, "select v, _sluice_deleted from keyless", "(x,t)", "(x,f)", "(z,f)");

      replication.source().execute("truncate keyed; insert into keyed values (1, 'back')");
      awaitRows(
          replication,
          "select id, v, _sluice_deleted from keyed",
          "(1,back,f)",
          "(2,b,t)",
          "(20,b,t)",
          "(3,c,t)",
          "(4,brief,t)");
      awaitRows(replication, "select id from keyed order by _sluice_seq desc limit 1", "(1)");
    }
  }

  @Test
  void largeSliceOfEveryKindOfChangeEndsEqual() {
    try (Replication replication =
        TestStack.loaded(
            """
            create table t (k numeric primary key, n int, big text); alter table t alter big set storage external;
            insert into t select g, 0, repeat(md5(g::text), 100) from generate_series(1, 1500) g\
            """)) {
      replication
          .source()
          .execute(
              """
              update t set n = 1 where k <= 300; update t set big = 'small' where k <= 100;
              update t set k = -k where k between 301 and 600; insert into t select g, 2, 'again' from generate_series(301, 400) g;
              update t set k = k + 0.0 where k between 601 and 700; delete from t where k > 1000;
              insert into t select g, 3, 'new' from generate_series(2001, 2300) g; update t set n = 4 where k > 2200\
              """);
      replication.awaitEqual();
      // Keys that the target holds as deleted rows, and a row that it has lost.
      replication.target().execute("delete from t where k = 1");
      replication
          .source()
          .execute(
              "insert into t select g + 0.00, 5, 'back' from generate_series(1201, 1600) g; update"
                  + " t set n = 6 where k between 1 and 300");
      replication.awaitEqual();
    }
  }

  @Test
  void largeSliceMovesRowsOffAParentBeforeItsDeleteCascades() {
    try (Replication replication =
        TestStack.replication(
            """
            create table t (id int primary key, parent int);
            insert into t select g, case when g > 302 then g - 300 when g > 2 then 1 end from generate_series(1, 600) g\
            """)) {
      replication.sinkConfig().put("deletes", "hard");
      replication
          .sinkConfig()
          .merge("dsn", "?preferQueryMode=simple&binaryTransfer=false", String::concat);
      replication.start();
      replication.awaitEqual();
      replication
          .target()
          .execute(
              "alter table t add foreign key (parent) references t on delete cascade deferrable");
      replication
          .source()
          .execute("update t set parent = 2 where parent = 1; delete from t where id = 1");
      replication.awaitEqual();
    }
  }

  @Test
  void hardDeletesRemoveRows() {
    try (Replication replication =
        TestStack.replication(
            TWO_TABLES
                + "create table spelt (k numeric primary key, v text); insert into spelt values"
                + " (1.0, 'a'), (2.0, 'b')")) {
      replication.sinkConfig().put("deletes", " Hard ");
      replication.start();
      replication.awaitEqual();
      replication
          .source()
          .execute(
              """
              delete from keyed where id = 1; update keyed set id = 20 where id = 2; delete from keyless where v = 'x';
              update spelt set k = 1.00 where k = 1; delete from spelt where k = 2; insert into spelt values (2.000, 'c')\
              """);
      awaitRows(replication, "select id, v from keyed", "(20,b)", "(3,c)");
      awaitRows(replication, "select v from keyless", "(y)");
      awaitRows(replication, "select k, v from spelt", "(1.00,a)", "(2.000,c)");
    }
  }

  @Test
  void normalizedNamesThatCollideWaitUntilOneIsRenamed() {
    try (Replication replication =
        TestStack.replication(
            """
            create schema "Sales"; create table "Sales"."Order Lines" ("Line-Id" int primary key, _sluice_seq text);
            insert into "Sales"."Order Lines" values (1, 'mine');
            create table cased ("Id" int primary key, id int); insert into cased values (1, 2)\
            """)) {
      replication.sourceConfig().put("tables", "*.*");
      replication.sinkConfig().remove("naming");
      replication.start();
      awaitRows(
          replication,
          "select line_id, _sluice_seq_" + Digest.of("_sluice_seq", 8) + " from sales.order_lines",
          "(1,mine)");
      replication
          .source()
          .execute(
              "create table \"Sales\".order_lines (id int primary key); insert into"
                  + " \"Sales\".order_lines values (7)");
      awaitReason(replication, "order_lines", "belongs to \"Sales\".\"Order Lines\"");
      awaitReason(replication, "cased", "Set table.public.cased.naming to source");

      replication.source().execute("insert into \"Sales\".order_lines values (8)");
      replication
          .sinkConfig()
          .putAll(
              Map.of(
                  "table.Sales.order_lines.target.table",
                  "Other Lines",
                  "table.public.cased.naming",
                  "source"));
      replication.start();
      awaitRows(replication, "select id from sales.\"Other Lines\"", "(7)", "(8)");
      awaitRows(replication, "select \"Id\", id from cased", "(1,2)");
    }
  }

  @Test
  void lowerCaseNameInASettingMeansOnlyTheLowerCaseTable() {
    try (Replication replication =
        TestStack.replication(
            "create table \"Users\" (id int primary key); create table users (id int primary key);"
                + " insert into \"Users\" values (1); insert into users values (2)")) {
      replication
          .sinkConfig()
          .putAll(Map.of("naming", "normalized", "table.public.users.target.table", "lower_users"));
      replication.start();
      awaitRows(replication, "select id from users", "(1)");
      awaitRows(replication, "select id from lower_users", "(2)");
    }
  }

  @Test
  void sourceNamesThatCollideInOneSchemaOrAsTopicsAreKeptApart() {
    try (Replication replication =
        TestStack.replication(
            """
            create schema a; create schema a_b;
            create table a.b_c (v text primary key); create table a_b.c (v text primary key); create table a.c (v text primary key);
            insert into a.b_c values ('a.b_c'); insert into a_b.c values ('a_b.c'); insert into a.c values ('a.c')\
            """)) {
      replication.sourceConfig().put("tables", "*.*");
      replication.sinkConfig().putAll(Map.of("naming", "source", "target.schema", "Raw"));
      replication.start();
      awaitRows(
          replication,
          "select count(distinct target_table) from pgsluice._sluice_tables where state ="
              + " 'streaming' and target_schema = 'Raw'",
          "(3)");
      replication
          .target()
          .query(
              "select source_schema || '.' || source_table, target_table from"
                  + " pgsluice._sluice_tables",
              row -> List.of(row.getString(1), row.getString(2)))
          .forEach(
              table ->
                  assertThat(
                          replication
                              .target()
                              .texts("select v from \"Raw\"." + Sql.name(table.get(1))))
                      .containsExactly(table.get(0)));
    }
  }

  @Test
  void readingAgainMendsRowsAndKeepsViewsAndHistory() {
    try (Replication replication = TestStack.loaded(TWO_TABLES)) {
      replication.source().execute("delete from keyed where id = 1");
      replication.awaitEqual();
      replication
          .target()
          .execute(
              """
              create view report as select id, v, _sluice_deleted from keyed;
              update keyed set v = 'wrong' where id = 2; delete from keyed where id = 3; insert into keyed values (9, 'stray');
              delete from keyless where v = 'y'; insert into keyless (v) values ('stray')\
              """);
      replication.source().execute("delete from keyless where v = 'y'");
      awaitReason(replication, "keyless", "raise table.public.keyless.read.generation");

      replication.sourceConfig().put("table.public.key*.read.generation", "1");
      replication.start();
      awaitRows(replication, "table report", "(1,a,t)", "(2,b,f)", "(3,c,f)", "(9,stray,t)");
      awaitRows(
          replication, "select v, _sluice_deleted from keyless", "(x,f)", "(x,f)", "(stray,t)");
      awaitRows(
          replication,
          "select state, reason, lag < '1 min' from pgsluice._sluice_tables",
          "(streaming,,t)",
          "(streaming,,t)");
    }
  }

  @Test
  void someoneElsesTableIsLeftAloneAndAnEmptyOneIsAdopted() {
    try (Replication replication = TestStack.replication(TWO_TABLES)) {
      replication
          .target()
          .execute(
              """
              create table keyless (v text); insert into keyless values ('theirs');
              create table keyed (id int, v text, note text) partition by hash (id);
              create table keyed_0 partition of keyed for values with (modulus 2, remainder 0);
              create table keyed_1 partition of keyed for values with (modulus 2, remainder 1)\
              """);
      replication.start();
      awaitReason(replication, "keyless", "is not an empty table");
      replication
          .source()
          .execute(
              "insert into keyless values ('late'); delete from keyless where v = 'y'; update keyed"
                  + " set v = 'new' where id < 3");
      awaitRows(replication, "select v from keyed", "(new)", "(new)", "(c)");
      awaitRows(replication, "table keyless", "(theirs)");

      replication.target().execute("alter table keyless rename to theirs");
      replication.source().execute("delete from keyed where id = 1");
      replication.awaitEqual();
    }
  }

  @Test
  void columnThatIsAddedByHandKeepsItsValues() {
    try (Replication replication = TestStack.loaded(TWO_TABLES)) {
      replication.source().execute("update keyed set v = 'warm'");
      replication.awaitEqual();
      replication
          .target()
          .execute(
              "alter table keyed add note text default 'new'; update keyed set note = 'mine'; alter"
                  + " table keyless add note text");

      replication
          .source()
          .execute(
              "update keyed set v = 'z' where id = 1; insert into keyed values (4, 'd'); delete"
                  + " from keyless where v = 'y'");

      replication.awaitEqual();
      awaitRows(
          replication,
          "select id, v, note from keyed where id in (1, 4)",
          "(1,z,mine)",
          "(4,d,new)");
    }
  }

  @Test
  void rejectedRowFailsTheTaskWithoutItsValueAndLandsOnceMended() {
    try (Replication replication = TestStack.loaded(TWO_TABLES)) {
      replication.target().execute("alter table keyed add constraint short check (length(v) < 5)");
      replication
          .source()
          .execute(
              "insert into keyed values (4, 'confidential'); insert into keyless values ('same"
                  + " transaction')");
      assertThat(TestStack.awaitFailure(replication.sinkName()))
          .contains("public.keyed", "short")
          .doesNotContain("confidential");
      assertThat(replication.target().texts("select v from keyless"))
          .doesNotContain("same transaction");

      replication.target().execute("alter table keyed drop constraint short");
      TestStack.restart(replication.sinkName());
      replication.awaitEqual();
      assertThat(Disk.read(TestStack.STACK.kafka().worker().log())).doesNotContain("confidential");
    }
  }

  @Test
  void sinkThatMissedATablesReadSaysSoAtTheSourcesNextStart() {
    try (Replication replication = TestStack.loaded(TWO_TABLES)) {
      replication.eventually(
          () ->
              assertThat(TestStack.connect().offsets(replication.sourceName()).toString())
                  .contains("LOADED")
                  .doesNotContain("UNREAD"));
      replication
          .target()
          .execute("delete from pgsluice._sluice_streams where source_table = 'keyed'");
      TestStack.restart(replication.sourceName());
      awaitReason(replication, "keyed", "no read of it planned");
    }
  }

  @Test
  void emptiedStageIsFilledAgainFromTheMarkers() {
    try (Replication replication = TestStack.loaded(TWO_TABLES)) {
      replication.target().execute("begin; lock pgsluice._sluice_fence");
      replication
          .source()
          .execute("insert into keyless values ('x'); delete from keyed where id = 1");
      replication.eventually(
          () ->
              assertThat(
                      replication
                          .target()
                          .texts("select distinct topic from pgsluice._sluice_stage"))
                  .hasSize(3));
      // What a crash does to unlogged tables and to sessions.
      replication
          .target()
          .execute(
              """
              delete from pgsluice._sluice_stage; delete from pgsluice._sluice_progress;
              select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid(); commit\
              """);
      replication.awaitEqual();
    }
  }
}

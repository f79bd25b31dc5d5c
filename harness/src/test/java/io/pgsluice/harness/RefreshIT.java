package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Workload;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Full refreshes, their schedule, and the target's record of them. */
class RefreshIT {
  private static Replication refreshing(String sourceSql) {
    Replication replication = TestStack.replication(sourceSql);
    replication.setSource("sync=full_refresh\nschedule.every=1s");
    return replication;
  }

  @Test
  void overwriteKeepsViewsGrantsAndIndexesAndShowsOldRowsUntilTheEnd() {
    try (Replication replication =
        refreshing(
            "create table items as select g as id, 0 as round from generate_series(1, 3000) g;"
                + " alter table items add primary key (id); create table bag as select 1 as n from"
                + " generate_series(1, 3)")) {
      replication.setSource("chunk.rows=100");
      replication.start();
      replication.awaitEqual();
      replication
          .target()
          .execute(
              "create view rounds as select round, count(*) from items group by 1; create index"
                  + " by_round on items (round); grant select on items to pg_monitor");
      Set<String> counts = ConcurrentHashMap.newKeySet();
      try (Workload reader =
          new Workload(
              replication.newTargetSession(),
              session ->
                  counts.add(
                      session.text("select sum(count)::text from rounds, pg_sleep(0.01)")))) {
        for (int round = 1; round <= 2; round++) {
          replication
              .source()
              .execute(
                  "update items set round = "
                      + round
                      + "; insert into bag values (2); delete from bag where ctid = (select"
                      + " min(ctid) from bag)");
          replication.awaitEqual();
        }
        assertThat(reader.transactions()).isPositive();
      }
      assertThat(counts).containsExactly("3000");
      TestStack.awaitRows(
          replication,
          "select *, has_table_privilege('pg_monitor', 'items', 'select'), to_regclass('by_round')"
              + " from rounds",
          "(2,3000,t,by_round)");
      replication.source().execute("truncate items, bag");
      TestStack.awaitRows(replication, "select id from items union all select n from bag");
    }
  }

  @Test
  void viewsAndSomeColumnsNeedOnlySelectAndAFailedSyncHoldsUpNoOther() {
    try (Replication replication =
        refreshing(
            """
            create table people (id int primary key, name text, salary int);
            insert into people select g, 'p' || g % 50, g from generate_series(1, 300) g;
            create function shout(text) returns text language sql as 'select upper($1)';
            create function loud(text) returns text language plpgsql as 'begin return shout($1); end';
            create view names as select id, loud(name) from people;
            create view shares as select name, 100 / min(salary) as share from people group by 1;
            create materialized view kept as select name from people;
            create unlogged table scratch as select 1 as n;
            """)) {
      TestStack.useReader(
          replication,
          "grant select (id, name) on people to %1$s; grant select on names, shares, kept, scratch"
              + " to %1$s");
      replication.setSource(
          """
          tables=public.*, names, shares, kept
          chunk.rows=40
          table.names.key=id
          table.shares.key=name
          """);
      assertThatThrownBy(replication::start)
          .hasMessageContaining("table.public.people.columns.exclude to \"salary\"");
      replication.setSource("table.people.columns.exclude=salary");
      replication.start();
      Stream.of(
              "select id, name from people",
              "select id, loud from names",
              "select name, share from shares",
              "select name from kept",
              "select n from scratch")
          .forEach(query -> TestStack.awaitSame(replication, query, query));

      replication.source().execute("update people set salary = 0, name = 'new' where id = 1");
      TestStack.awaitReason(replication, "shares", "22012");
      TestStack.awaitRows(
          replication,
          "select distinct source_table from pgsluice._sluice_syncs where error like '%22012%' and"
              + " ended_at is not null",
          "(shares)");
      TestStack.awaitRows(replication, "select loud from names where id = 1", "(NEW)");
      replication
          .source()
          .execute(
              "update people set salary = 1 where id = 1; create or replace view names as select id"
                  + " / 2 as id, loud(name) from people");
      TestStack.awaitRows(
          replication,
          "select share, reason from shares, pgsluice._sluice_tables where name = 'new' and"
              + " source_table = 'shares'",
          "(100,)");
      TestStack.awaitReason(replication, "names", "the same in two");
    }
  }

  @Test
  void slowSyncGivesWayToDdlAndToOtherTables() {
    try (Replication replication =
        refreshing(
            "create table a (n int); create view slow as select count(*) as n from a,"
                + " pg_sleep(1.2); create view z as select 1 as n")) {
      replication.setSource("tables=slow, z\nmax.connections=1\ntable.slow.key=n");
      replication.source().execute("insert into a values (1)");
      replication.start();
      TestStack.awaitRows(
          replication, "select n from slow union all select n from z", "(1)", "(1)");
      replication
          .source()
          .execute("create or replace view slow as select count(*) as n from a, pg_sleep(600)");
      replication.eventually(
          () ->
              assertThat(
                      replication
                          .source()
                          .test(
                              "select true from pg_stat_activity where wait_event = 'PgSleep' and"
                                  + " datname = current_database()"))
                  .isTrue());
      replication
          .source()
          .execute("set lock_timeout = '10s'; create or replace view slow as select 2::int8 as n");
      TestStack.awaitRows(replication, "select n from slow", "(2)");
    }
  }

  @Test
  void scheduleSurvivesARestartAndATableWithoutOneIsReadOnce() {
    try (Replication replication =
        TestStack.replication(
            "create table often as select 1 as n; create table daily as select 1 as n; create table"
                + " once as select 1 as n")) {
      replication.setSource(
          """
          sync=full_refresh
          table.often.schedule.every=1s
          table.daily.schedule.cron=CRON_TZ=Asia/Tokyo 0 0 29 2 *
          schedule.jitter=0
          """);
      replication.start();
      replication.awaitEqual();
      TestStack.awaitStored(replication);
      TestStack.restart(replication.sourceName());
      replication
          .source()
          .execute(
              "insert into often values (2); insert into daily values (2); insert into once values"
                  + " (2)");
      TestStack.awaitSync(replication, "often");
      TestStack.awaitSync(replication, "often");
      TestStack.awaitRows(
          replication,
          "select source_table, rows, ended_at > started_at, error from pgsluice._sluice_syncs"
              + " where source_table <> 'often'",
          "(daily,1,t,)",
          "(once,1,t,)");
      TestStack.awaitRows(
          replication,
          "select state, lag > '0' from pgsluice._sluice_tables where source_table = 'once'",
          "(synced,t)");
      TestStack.awaitRows(
          replication, "select n from often union all select n from daily", "(1)", "(2)", "(1)");
    }
  }

  @Test
  void slotGoesWhenNoTableFollowsTheLogAndComesBack() {
    try (Replication replication = TestStack.loaded(Items.TABLES)) {
      TestStack.awaitStored(replication);
      replication.setSource("sync=full_refresh");
      Items.change(replication, 1);
      replication.start();
      TestStack.awaitRows(
          replication, "select distinct state from pgsluice._sluice_tables", "(synced)");
      replication.awaitEqual();
      assertThat(
              replication
                  .source()
                  .texts(
                      "select slot_name from pg_replication_slots where database ="
                          + " current_database() union select pubname from pg_publication"))
          .isEmpty();
      replication.eventually(
          () ->
              assertThat(
                      TestStack.connect()
                          .offsets(replication.sourceName())
                          .findValuesAsText("history"))
                  .contains("no log"));
      replication.setSource("sync=cdc");
      replication.start();
      Items.changeAndAwait(replication, 2);
      Items.changeAndAwait(replication, 3);
    }
  }
}

package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Workload;
import io.pgsluice.postgres.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A mirror's schema, as Postgres' own dumps see it. */
class MirrorIT {
  private static String script(String name) {
    return Disk.read(Checkout.root().resolve("harness/src/test/resources/mirror/" + name + ".sql"));
  }

  @ParameterizedTest(name = "stopped: {0}")
  @ValueSource(booleans = {false, true})
  void everyKindOfObjectArrivesAndFollows(boolean stopped) {
    try (Replication mirror = TestStack.mirror(script("every-kind"))) {
      mirror.start();
      TestStack.awaitMirrored(mirror);
      TestStack.awaitRows(mirror, "table \"Shop floor\".counts", "(2)");
      TestStack.awaitRows(
          mirror,
          "select name from pgsluice._sluice_objects where reason like '%unlogged%'",
          "(\"the contents of \"\"Shop floor\"\".scratch\")");
      if (stopped) {
        TestStack.stopSource(mirror);
      }
      TestStack.run(mirror, script("changes"));
      TestStack.connect().resume(mirror.sourceName());
      TestStack.awaitMirrored(mirror);
      TestStack.awaitRows(mirror, "table shop.counts", "(4)");
      assertThat(
              mirror
                  .target()
                  .texts("select name from pgsluice._sluice_objects where name ~ 'undone|passing'"))
          .isEmpty();
    }
  }

  @Test
  void schemaThatIsMadeWhileItRunsArrives() {
    try (Replication mirror = TestStack.mirror("")) {
      mirror.start();
      TestStack.awaitMirrored(mirror);
      TestStack.awaitRows(mirror, "select state from pgsluice._sluice_tables", "(streaming)");
      TestStack.run(mirror, script("every-kind"));
      TestStack.awaitMirrored(mirror);
    }
  }

  @Test
  void comparisonMendsWhatTheTriggersMiss() {
    try (Replication mirror =
        TestStack.mirror(
            "create type mood as enum ('calm'); create table t (id int primary key, m mood); insert"
                + " into t values (1)")) {
      mirror.start();
      TestStack.awaitMirrored(mirror);
      TestStack.run(
          mirror,
          """
          drop event trigger pgsluice_dropped; alter event trigger pgsluice_changed disable;
          alter table t add n int default 5; alter type mood add value 'glad';
          insert into t values (2, 'glad', 6); create view v as table t; update t set n = 7 where id = 1;
          """);
      TestStack.awaitMirrored(mirror);
    }
  }

  @Test
  void triggersNeverFailDdlAndLeaveNoTableThatRefusesUpdates() {
    try (Replication mirror =
        TestStack.mirror("create table t (id int primary key); insert into t values (1)")) {
      mirror.start();
      TestStack.awaitMirrored(mirror);
      TestStack.stopSource(mirror);
      mirror.source().execute("alter table t drop constraint t_pkey; update t set id = 2");
      mirror
          .source()
          .execute(
              "begin; alter table pgsluice.objects add check (false) not valid; create table u (id"
                  + " int primary key); alter table pgsluice.objects drop constraint objects_check;"
                  + " commit");
      TestStack.connect().resume(mirror.sourceName());
      TestStack.awaitMirrored(mirror);
      TestStack.stopSource(mirror);
      mirror.source().execute("select pgsluice.remove_capture()");
      assertThat(
              mirror
                  .source()
                  .texts(
                      "select nspname from pg_namespace where nspname = 'pgsluice' union all select"
                          + " evtname from pg_event_trigger"))
          .isEmpty();
    }
  }

  @Test
  void objectThatTheTargetCannotTakeWaitsAloneAndIsTriedAgain() {
    try (Replication mirror =
        TestStack.mirror(
            """
            create table flows (id int primary key); create table needy (id int primary key); insert into needy values (1);
            create function near(int, int) returns boolean immutable language sql return $1 = $2;
            create operator === (function = near, leftarg = int, rightarg = int);
            select lo_create(0);
            """)) {
      mirror.start();
      mirror.awaitEqual();
      TestStack.run(
          mirror,
          "alter table needy add same boolean generated always as (id === 1) stored; insert into"
              + " needy values (2); insert into flows values (1)");
      TestStack.awaitRows(mirror, "table flows", "(1)");
      TestStack.awaitRows(
          mirror,
          "select name, state, reason ~ 'on the target|pg_dump' from pgsluice._sluice_objects where"
              + " kind = 'other' or kind = 'table' and state <> 'mirrored'",
          "(\"large objects\",\"left out\",t)",
          "(\"public.===(integer,integer)\",\"left out\",t)",
          "(public.needy,waiting,t)");
      mirror
          .target()
          .execute("create operator === (function = near, leftarg = int, rightarg = int)");
      TestStack.awaitMirrored(mirror);
    }
  }

  @Test
  void foreignKeysHoldAndSequencesAreAheadAtEveryCommit() {
    try (Replication mirror =
        TestStack.mirror(
            """
            create sequence ids; create table z_parents (id bigint primary key); create table a_children (id serial primary key, parent bigint references z_parents on delete cascade);
            """)) {
      mirror.start();
      TestStack.awaitMirrored(mirror);
      String check =
          "select exists (select from a_children where parent not in (table z_parents)) or (select"
              + " max(id) from z_parents) > (select last_value from ids) or (select max(id) from"
              + " a_children) > (select last_value from a_children_id_seq)";
      try (Workload writes =
              new Workload(
                  mirror.newSourceSession(),
                  () ->
                      "insert into z_parents values (nextval('ids')); insert into a_children"
                          + " (parent) values (currval('ids')); delete from z_parents where id ="
                          + " currval('ids') - 20; select pg_sleep(0.002)");
          Workload reader =
              new Workload(
                  mirror.newTargetSession(),
                  session -> assertThat(session.test(check + " from pg_sleep(0.005)")).isFalse())) {
        mirror.eventually(
            () ->
                assertThat(Math.min(writes.transactions(), reader.transactions()))
                    .isGreaterThan(300));
      }
      TestStack.awaitMirrored(mirror);
    }
  }

  /** Each is made while the sink is down, so that all of it comes in one epoch. */
  @Test
  void awkwardMigrationsEndTheSame() {
    try (Replication mirror = TestStack.mirror(script("awkward-before"))) {
      mirror.setSource("tables=public.*");
      mirror.start();
      TestStack.awaitMirrored(mirror);
      TestStack.stop(mirror.sinkName());
      TestStack.run(mirror, script("awkward-after"));
      TestStack.awaitStored(mirror);
      TestStack.connect().resume(mirror.sinkName());
      TestStack.awaitRows(mirror, "table orders", "(2)");
      mirror.setSource("tables=*.*");
      mirror.start();
      TestStack.awaitMirrored(mirror);
      TestStack.awaitRows(mirror, "table second", "(2)");
    }
  }

  @Test
  void transactionWithAnOldSnapshotDropsNoColumn() {
    try (Replication mirror =
            TestStack.mirror("create table t (id int primary key); insert into t values (1)");
        Session old = mirror.newSourceSession().get()) {
      mirror.start();
      TestStack.awaitMirrored(mirror);
      old.execute("begin isolation level repeatable read; select 1");
      mirror.source().execute("alter table t add n int; update t set n = 5");
      mirror.awaitEqual();
      old.execute("comment on table t is 'late'; commit");
      TestStack.awaitMirrored(mirror);
    }
  }

  /**
   * Both servers have the same files, so the source's catalog is made to name what the target
   * lacks.
   */
  @Test
  void missingExtensionAndLabelProviderAreReportedByName() {
    try (Replication mirror =
        TestStack.mirror(
"""
create extension citext;
create table flows (id int primary key);
create table needy (id int primary key, name citext);
insert into flows values (1);
insert into needy values (1, 'A');
update pg_extension set extname = 'absent' where extname = 'citext';
insert into pg_seclabel values ('flows'::regclass, 'pg_class'::regclass, 0, 'guard', 'secret');
""")) {
      mirror.start();
      TestStack.awaitRows(mirror, "table flows", "(1)");
      TestStack.awaitReason(mirror, "needy", "extension absent");
      TestStack.awaitRows(
          mirror,
          "select name from pgsluice._sluice_objects where reason ~ 'absent.*Install it|provider"
              + " \"guard\"'",
          "(absent)",
          "(public.flows)");
      TestStack.run(
          mirror,
          "update pg_extension set extname = 'citext' where extname = 'absent'; delete from"
              + " pg_seclabel");
      TestStack.awaitMirrored(mirror);
    }
  }

  @Test
  void viewIsEmptiedAndKeyUnenforcedAsAtTheSource() {
    try (Replication mirror =
        TestStack.mirror(
            "create table t (id int primary key, up int constraint up references t); insert into t"
                + " values (1); create materialized view m as table t")) {
      mirror.start();
      String populated = "select relispopulated from pg_class where relname = 'm'";
      TestStack.awaitRows(mirror, populated, "(t)");
      TestStack.run(mirror, "refresh materialized view m with no data");
      TestStack.awaitRows(mirror, populated, "(f)");
      for (String state :
          TestStack.majorVersion() >= 18
              ? List.of("not enforced", "enforced")
              : List.<String>of()) {
        TestStack.run(mirror, "alter table t alter constraint up " + state);
        TestStack.awaitMirrored(mirror);
      }
    }
  }

  @Test
  void keyIsRetypedWhileOthersReferToIt() {
    try (Replication mirror =
        TestStack.mirror(
"""
create table t (id int primary key);
insert into t values (1);
create table e (t int references t, k int primary key) partition by list (k);
create table e1 partition of e for values in (1);
create table e2 partition of e for values in (2);
""")) {
      mirror.start();
      TestStack.awaitMirrored(mirror);
      mirror
          .source()
          .execute("alter table t alter id type bigint; alter table e detach partition e1");
      TestStack.awaitMirrored(mirror);

      mirror.target().execute("create table mine (t int references t)");
      mirror.source().execute("alter table t alter id type numeric; alter table t add n int");
      TestStack.awaitRows(mirror, "table t", "(1,)");
      mirror.target().execute("drop table mine");
      TestStack.awaitMirrored(mirror);
    }
  }

  @Test
  void whatWasAddedToAnExtensionsTableIsListed() {
    try (Replication mirror =
        TestStack.mirror(
            "create extension citext; create table theirs (id int primary key); alter extension"
                + " citext add table theirs; create policy mine on theirs using (true)")) {
      mirror.start();
      TestStack.awaitRows(
          mirror,
          "select state from pgsluice._sluice_objects where name ~ 'tables of extensions'",
          "(\"left out\")");
    }
  }
}

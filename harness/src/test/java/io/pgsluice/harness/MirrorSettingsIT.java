package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.Replication;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the settings leave out of a mirror, and what it does with a target that is not empty. */
class MirrorSettingsIT {
  private static final String TABLES =
      """
      create role @_app; create table t (id int primary key, v text); create index by_v on t (v); comment on table t is 'kept';
      insert into t values (1, 'a'); alter table t owner to @_app; grant select on t to public;
      """;

  @Test
  void settingsLeaveObjectsOutWithoutDroppingAny() {
    try (Replication mirror =
        TestStack.mirror(
            TABLES
                + "create table bare (id int primary key); insert into bare values (1); create"
                + " table hidden (id int primary key); create materialized view m as table t")) {
      mirror.setSource("tables.schema.only=bare\ntables.exclude=hidden");
      mirror.setSink(
          "objects.exclude= Indexes ,comment\nowners=false\nprivileges=false\nviews.refresh=false");
      mirror.start();
      String relations =
          "select relname, relowner::regrole, relacl, obj_description(oid), relispopulated from"
              + " pg_class where relnamespace = 'public'::regnamespace and relname !~ 'pkey'";
      TestStack.awaitRows(mirror, "table t", "(1,a)");
      TestStack.awaitRows(
          mirror, relations, "(t,postgres,,,t)", "(bare,postgres,,,t)", "(m,postgres,,,f)");
      TestStack.awaitRows(mirror, "table bare");
      mirror.setSource("tables.schema.only=\ntables.exclude=t");
      mirror.start();
      TestStack.awaitRows(
          mirror,
          "select state from pgsluice._sluice_objects where name = 'public.t'",
          "(\"left out\")");
      TestStack.awaitRows(mirror, "table t", "(1,a)");
      mirror.setSource("tables.exclude=");
      mirror.setSink("objects.exclude=\nowners=true\nprivileges=true\nviews.refresh=true");
      mirror.start();
      TestStack.awaitMirrored(mirror);
    }
  }

  @Test
  void listedDdlRunsAndItsSchemaIsAdoptedAfterACheck() {
    try (Replication mirror =
        TestStack.mirror(
            TABLES
                + "create table used (id int primary key); create table other (id int primary"
                + " key)")) {
      TestStack.run(
          mirror,
          "create table counted (id serial primary key); alter table counted owner to @_app");
      mirror.setSink("ddl.apply=false");
      mirror.start();
      TestStack.awaitReason(mirror, "t", "ddl.apply");
      assertThat(
              mirror.target().texts("select tablename from pg_tables where schemaname = 'public'"))
          .isEmpty();
      mirror
          .target()
          .texts("select statement from pgsluice._sluice_ddl order by position")
          .forEach(mirror.target()::execute);
      mirror.target().execute("insert into used values (7); alter table other add mine int");
      String index = mirror.target().text("select 'by_v'::regclass::oid");
      mirror.setSink("ddl.apply=true");
      mirror.start();
      TestStack.awaitRows(mirror, "table t", "(1,a)");
      TestStack.awaitReason(mirror, "used", "with rows");
      TestStack.awaitReason(mirror, "other", "mine integer");
      TestStack.awaitRows(mirror, "table used", "(7)");
      mirror.setSink("target.clean=true");
      mirror.start();
      TestStack.awaitMirrored(mirror);
      assertThat(mirror.target().text("select 'by_v'::regclass::oid")).isEqualTo(index);
    }
  }

  @Test
  void objectWithAnotherDefinitionIsReplacedOnlyOnRequest() {
    String objects =
"""
create table t (id int primary key);
create policy p on t as %s using (true);
create policy q on t using (id > %2$d);
create function f() returns int language sql return %2$d;
create view v as select %2$d as n;
create type span as range (subtype = %3$s);
create view same as select 1 as n;
create collation plain (locale = 'C');
create function same() returns trigger language plpgsql as 'begin return new; end';
create constraint trigger same after insert on t for each row execute function same();
create policy same on t for update using (id > 0);
""";
    try (Replication mirror = TestStack.mirror(objects.formatted("restrictive", 1, "int"))) {
      mirror.target().execute(objects.formatted("permissive", 2, "date"));
      mirror.start();
      TestStack.awaitRows(
          mirror,
          "select name from pgsluice._sluice_objects where reason like '%another definition%'",
          "(\"p on public.t\")",
          "(\"q on public.t\")",
          "(\"public.f()\")",
          "(public.v)",
          "(public.span)");
      TestStack.awaitRows(mirror, "select f(), n from v", "(2,2)");
      mirror.setSink("target.clean=true");
      mirror.start();
      TestStack.awaitMirrored(mirror);
    }
  }

  @Test
  void cleaningEmptiesATableThatIsEmptyAtTheSource() {
    try (Replication mirror = TestStack.mirror("create table t (id int primary key)")) {
      mirror.target().execute("create table t (id int primary key); insert into t values (7)");
      mirror.setSink("target.clean=true");
      mirror.start();
      TestStack.awaitMirrored(mirror);
    }
  }

  @Test
  void withNoCaptureRowsGoToTablesOfTheSameName() {
    try (Replication mirror = TestStack.mirror(TABLES)) {
      mirror.setSource("ddl.capture=false\nroles.capture=false\nroles=");
      mirror.target().execute("create table t (v text, id int primary key)");
      mirror.start();
      mirror.awaitEqual();
      mirror.source().execute("alter table t add n int; insert into t values (2, 'b', 2)");
      TestStack.awaitReason(mirror, "t", "lacks the columns [n]");
      mirror.target().execute("alter table t add n int");
      mirror.source().execute("delete from t where id = 1");
      mirror.awaitEqual();
    }
  }

  @Test
  void missingDatabaseIsCreatedOnRequest() {
    try (Replication mirror = TestStack.mirror(TABLES)) {
      mirror.targetServer().execute("postgres", "drop database " + mirror.name());
      assertThatThrownBy(mirror::startSink).hasMessageContaining("target.create");
      mirror.setSink(
          "target.create=true\nbuild.connections=1\nbuild.settings=maintenance_work_mem = '80MB'");
      mirror.start();
      mirror.eventually(
          () ->
              assertThat(
                      Command.run(
                          Checkout.root(),
                          List.of(
                              TestStack.STACK.binaries().resolve("psql").toString(),
                              "-lt",
                              mirror.targetServer().dsn("postgres"))))
                  .contains(mirror.name() + " "));
      TestStack.awaitMirrored(mirror);
    }
  }

  @Test
  void settingsThatContradictTheLayoutAreRefused() {
    try (Replication mirror = TestStack.mirror("")) {
      mirror.setSink("deletes=soft\ncommit.scope=stream\nobjects=tabel\nbuild.settings=no_such=1");
      assertThatThrownBy(mirror::startSink)
          .hasMessageContainingAll(
              "deletes: A mirror", "commit.scope: A mirror", "no kind tabel", "no_such");
      mirror.setSource("table.t.sync=full_refresh");
      assertThatThrownBy(mirror::start).hasMessageContaining("table.t.sync: A mirror");
    }
  }

  @Test
  void tableThatIsSyncedWaits() {
    try (Replication mirror =
        TestStack.mirror("create table log (at int); insert into log values (1)")) {
      mirror.target().execute("create table log (at int)");
      mirror.setSource(
          """
          ddl.capture=false
          roles.capture=false
          roles=
          keyless.tables=
          sync=incremental
          cursor=at
          schedule.every=1s\
          """);
      mirror.start();
      TestStack.awaitReason(mirror, "log", "A mirror takes no cursor");
      assertThat(mirror.target().lines("table log")).isEmpty();
    }
  }
}

package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgsluice.harness.stack.Postgres;
import io.pgsluice.harness.stack.Replication;
import org.junit.jupiter.api.Test;

/** Who may do what, at either end of a mirror. */
class MirrorRightsIT {
  @Test
  void roleThatCanOnlyCreateObjectsGainsNothing() {
    try (Replication mirror =
        TestStack.mirror(
            "create role @_low; create schema low authorization @_low; create table secret (id int"
                + " primary key)")) {
      mirror.start();
      TestStack.awaitMirrored(mirror);
      // It takes a number each time that it runs with a superuser's rights, which no rollback
      // undoes.
      mirror
          .target()
          .execute(
              "create sequence escapes; create sequence calls; grant usage on sequence escapes,"
                  + " calls to public");
      TestStack.run(
          mirror,
          """
          set role @_low;
          create function low.probe() returns void language plpgsql as $$
          begin
            if current_setting('session_replication_role') <> 'replica' then return; end if;
            perform nextval('public.calls');
            begin reset role; exception when others then null; end;
            begin reset session authorization; exception when others then null; end;
            if (select rolsuper from pg_catalog.pg_roles where rolname = current_user) then perform nextval('public.escapes'); end if;
            begin create temp table left_behind (n int); perform nextval('public.escapes'); exception when others then null; end;
            perform set_config('search_path', 'low', false);
          end$$;
          create function low.f(n int) returns int immutable language plpgsql as 'begin perform low.probe(); return n; end';
          create domain low.d as int check (low.f(value) is not null or true);
          create table low.t (id int primary key, a int default low.f(1) check (low.f(a) > 0), b low.d, g int generated always as (low.f(id)) stored);
          create index on low.t ((id + low.f(1)));
          insert into low.t (id) select generate_series(1, 100);
          create view low.v as select '{1}'::low.d[];
          create function low.g(n low.d[] default '{1}') returns int language sql return 1;
          create materialized view low.m as select low.f(1);
          create table low.child (id int primary key references low.t);
          select pg_logical_emit_message(true, 'pgsluice', '{"format": 1, "kind": "ROLE", "alter": "select nextval(''public.escapes'')"}');
          """);
      mirror.awaitEqual();
      TestStack.run(
          mirror,
          """
          set role @_low;
          update low.t set a = 2; insert into low.t (id) select generate_series(101, 200); insert into low.child values (1);
          alter table low.t add c low.d default 1, add check (low.f(id) > 0), alter a set not null;
          """);
      mirror.awaitEqual();
      TestStack.awaitRows(
          mirror, "select count(*) from pgsluice._sluice_objects where state = 'waiting'", "(0)");
      TestStack.awaitRows(
          mirror,
          "select (select last_value > 200 from calls), (select is_called from escapes)",
          "(t,f)");
      assertThatThrownBy(
              () ->
                  mirror
                      .source()
                      .execute(
                          "set local role "
                              + mirror.name()
                              + "_low; insert into pgsluice.objects (key) values ('pg_class:1')"))
          .hasMessageContaining("permission denied");
    }
  }

  @Test
  void secretsAndPowersAreCopiedOnlyOnRequestAndOnlyOurRolesAreDropped() {
    try (Replication mirror =
        TestStack.mirror(
            "create role @_boss superuser login password 'hush'; create role @_theirs; create role"
                + " @_ours; create role @_local; grant @_boss to @_ours")) {
      String name = mirror.name();
      mirror.setSource("roles.exclude=*_LOCAL");
      mirror.target().execute("create role " + name + "_theirs");
      mirror.start();
      String roles =
          "select substr(rolname, "
              + (name.length() + 2)
              + "), rolsuper, rolpassword is not null from pg_authid where starts_with(rolname, '"
              + name
              + "_')";
      TestStack.awaitRows(mirror, roles, "(boss,f,f)", "(theirs,f,f)", "(ours,f,f)");
      assertThat(Topic.values(name + ".pgsluice.objects").toString()).doesNotContain("SCRAM");
      mirror.setSource("roles.passwords=true");
      mirror.setSink("roles.privileged=true");
      mirror.start();
      TestStack.awaitRows(mirror, roles, "(boss,t,t)", "(theirs,f,f)", "(ours,f,f)");
      TestStack.run(mirror, "drop role @_theirs, @_ours");
      TestStack.awaitRows(mirror, roles, "(boss,t,t)", "(theirs,f,f)");
    }
  }

  @Test
  void twoPipelinesFromOneClusterDoNotFight() {
    try (Replication one =
            TestStack.mirror(
                "create role @_a; create table t (id int primary key); alter table t owner to @_a");
        Replication other =
            TestStack.mirror(
                "create table t (id int primary key); alter table t owner to "
                    + one.name()
                    + "_a")) {
      other.setSource("roles=" + one.name() + "_*");
      one.start();
      other.start();
      TestStack.awaitMirrored(one);
      TestStack.awaitMirrored(other);
      TestStack.stopSource(other);
      TestStack.run(one, "alter role @_a rename to @_b; create role @_a login");
      TestStack.awaitMirrored(one);
      TestStack.connect().resume(other.sourceName());
      TestStack.run(
          other,
          "insert into t values (1); create view v as table t; alter view v owner to "
              + one.name()
              + "_a");
      TestStack.awaitMirrored(other);
      TestStack.awaitMirrored(one);
    }
  }

  @Test
  void sourceThatIsNoSuperuserGetsAScriptForAnAdministrator() {
    try (Replication mirror =
        TestStack.mirror("create table t (id serial primary key); insert into t default values")) {
      TestStack.useReader(
          mirror,
          "alter role %1$s replication; alter table t owner to %1$s; grant create on database "
              + mirror.name()
              + " to %1$s");
      assertThatThrownBy(mirror::start).hasMessageContaining("capture.script");
      TestStack.run(
          mirror, TestStack.connect().validate(mirror.sourceConfig()).remark("capture.script"));
      mirror.setSink("roles.privileged=true");
      mirror.start();
      mirror.source().execute("alter table t add n int; insert into t (n) values (2)");
      TestStack.awaitMirrored(mirror);
    }
  }

  @Test
  void withNoSuperuserAtAllTheComparisonFollowsTheSchema() {
    try (Replication mirror =
        TestStack.mirror("create table t (id serial primary key); insert into t default values")) {
      TestStack.useReader(
          mirror,
          "alter role %1$s replication; alter table t owner to %1$s; grant create on database "
              + mirror.name()
              + " to %1$s");
      mirror.setSource("ddl.triggers=false\nroles.passwords=true");
      mirror.setSink("roles.privileged=true");
      mirror.start();
      TestStack.awaitMirrored(mirror);
      mirror.source().execute("alter table t add n int; insert into t (n) values (2)");
      TestStack.awaitMirrored(mirror);
      TestStack.awaitRows(
          mirror,
          "select state from pgsluice._sluice_objects where reason like '%pg_authid%' and name like"
              + " '%"
              + mirror.name()
              + "\\_%'",
          "(\"left out\")");
    }
  }

  @Test
  void sinkNeedsOnlyTheDocumentedRights() {
    assumeTrue(TestStack.majorVersion() >= 15, "Only a superuser can silence triggers");
    try (Replication mirror =
        TestStack.mirror(
"""
create role @_app login;
create schema app authorization @_app;
set role @_app;
create table app.t (id serial primary key, v text check (v <> ''));
create index on app.t (v);
create view app.v as table app.t;
grant select on app.v to public;
insert into app.t (v) values ('a');
""")) {
      String role = "sink_of_" + mirror.name();
      mirror
          .target()
          .execute(
"""
create role %1$s login createrole createdb password '%3$s';
grant set on parameter session_replication_role to %1$s;
alter database %2$s owner to %1$s;
"""
                  .formatted(role, mirror.name(), Postgres.PASSWORD));
      if (TestStack.majorVersion() >= 16) {
        mirror
            .target()
            .execute("alter role " + role + " set createrole_self_grant = 'set, inherit'");
      } else {
        mirror
            .target()
            .execute("create role %1$s_app; grant %1$s_app to %2$s".formatted(mirror.name(), role));
      }
      mirror.setSink("dsn=" + mirror.targetServer().dsn(role, mirror.name()));
      mirror.start();
      mirror.awaitEqual();
      TestStack.run(mirror, "alter role @_app connection limit 4");
      TestStack.awaitRows(
          mirror,
          "select rolconnlimit from pg_roles where rolname = '" + mirror.name() + "_app'",
          "(4)");
      TestStack.run(
          mirror, "alter table app.t add n int default 1; insert into app.t (v) values ('b')");
      mirror.awaitEqual();
      String objects =
          "select relname, relowner::regrole, relacl from pg_class where relnamespace ="
              + " 'app'::regnamespace";
      TestStack.awaitSame(mirror, objects, objects);
      TestStack.awaitRows(mirror, "select last_value from app.t_id_seq", "(2)");
      TestStack.awaitRows(
          mirror, "select name, reason from pgsluice._sluice_objects where state = 'waiting'");
    }
  }
}

package io.pgsluice.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Replication;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Columns and rows that are left out, tables that are paused or come with no first read, and forms
 * of decimals.
 */
class SelectionIT {
  private static final String LARGE =
      "(select string_agg(md5(g::text), '') from generate_series(1, 400) g)";

  @Test
  void excludedColumnNeverReachesKafkaThroughRenames() {
    try (Replication replication =
        TestStack.replication(
            "create table users (id int primary key, \"Pin\" text, name text); alter table users"
                + " replica identity full; insert into users values (1, 'secret', 'a')")) {
      replication.setSource("table.users.columns.exclude=pin\ntable.*.columns.exclude=*_token");
      replication.start();
      TestStack.awaitRows(replication, "select id, name from users", "(1,a)");
      replication
          .source()
          .execute(
              "alter table users add api_token text; update users set \"Pin\" = 'secret2', name ="
                  + " 'b', api_token = 'secret'");
      TestStack.awaitRows(replication, "select id, name from users", "(1,b)");
      TestStack.awaitStored(replication);
      TestStack.stopSource(replication);
      replication
          .source()
          .execute(
              "insert into users values (2, 'secret3', 'c'); alter table users rename \"Pin\" to"
                  + " code; insert into users values (3, 'secret4', 'd')");
      TestStack.connect().resume(replication.sourceName());
      TestStack.awaitRows(replication, "select id from users", "(1)", "(2)", "(3)");
      replication
          .source()
          .execute(
              "alter table users rename to people; insert into people values (4, 'secret5', 'e')");
      TestStack.awaitRows(replication, "select id from people", "(1)", "(2)", "(3)", "(4)");
      assertThat(
              Stream.of(".public.users", ".public.people", ".control")
                  .flatMap(topic -> Topic.read(replication.name() + topic).stream()))
          .isNotEmpty()
          .noneMatch(record -> String.valueOf(record.value()).contains("secret"));
    }
  }

  @Test
  void droppedColumnStaysOutOfTheBacklogAndARowThatAFilterFailsOnHoldsUpNoOtherTable() {
    try (Replication replication =
        TestStack.replication(
            "create table users (id int primary key, pin text); create table notes (id int primary"
                + " key, n text)")) {
      replication.setSource("table.users.columns.exclude=pin\ntable.notes.filter=n::int > 0");
      replication.start();
      TestStack.awaitStored(replication);
      TestStack.stopSource(replication);
      replication
          .source()
          .execute(
              "insert into users values (1, 'secret'); alter table users drop pin; insert into"
                  + " notes values (1, 'x')");
      TestStack.connect().resume(replication.sourceName());
      TestStack.awaitReason(replication, "notes", "22P02");
      replication.source().execute("insert into users values (2)");
      TestStack.awaitRows(replication, "select id from users", "(1)", "(2)");
      assertThat(Topic.values(replication.name() + ".public.users"))
          .noneMatch(value -> value.toString().contains("secret"));
    }
  }

  @Test
  void filterIsTheSameInReadsAndInTheLog() {
    List<String> tables = List.of("plain", "whole", "bag", "logbook");
    String setup =
        "create type region as enum ('eu', 'us');"
            + tables.stream()
                .map(
                    table ->
                        """
                        create table %1$s (id int %2$s, region region, tags jsonb default '{"a": 1}', body text);
                        alter table %1$s alter body set storage external;
                        insert into %1$s (id, region, body) values (1, 'eu', %3$s), (2, 'us', %3$s), (3, 'eu', 'in'), (4, 'us', 'hidden'), (5, null, 'hidden');
                        """
                            .formatted(table, table.equals("bag") ? "" : "primary key", LARGE))
                .collect(joining())
            + "alter table whole replica identity full; alter table bag replica identity full";
    try (Replication replication = TestStack.replication(setup)) {
      replication.setSource(
          """
          table.*.filter=Region = 'eu'::region and tags ? 'a' -- Europe
          table.*.columns.exclude=tags
          unchanged.values=omit
          """);
      replication.setSink("table.logbook.write.mode=append");
      replication.start();
      awaitFiltered(replication, tables.subList(0, 3));
      TestStack.awaitRows(replication, "select id from logbook", "(1)", "(3)");
      tables.forEach(
          table ->
              replication
                  .source()
                  .execute(
                      """
                      update %1$s set region = case id when 1 then 'us'::region else 'eu' end where id in (1, 2);
                      update %1$s set body = 'hidden too' where id = 4; delete from %1$s where id = 5;
                      insert into %1$s (id, region, body) values (6, 'us', 'hidden'), (7, 'eu', 'in');
                      update %1$s set id = 30 where id = 3;
                      """
                          .formatted(table)));
      awaitFiltered(replication, tables.subList(0, 3));
      TestStack.awaitRows(
          replication,
          "select _sluice_op, id, length(body) from logbook",
          "(r,1,12800)",
          "(r,3,2)",
          "(d,1,)",
          "(u,2,12800)",
          "(c,7,2)",
          "(d,3,)",
          "(c,30,2)");
      assertThat(
              tables.stream()
                  .flatMap(table -> Topic.values(replication.name() + ".public." + table).stream()))
          .noneMatch(value -> value.toString().contains("hidden"));
      assertThat(
              replication
                  .source()
                  .texts(
                      "select coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') from"
                          + " pg_publication_rel r"))
          .containsOnlyNulls();
    }
  }

  @Test
  void pausedTableHoldsNoWalAndIsReadAgainOnlyIfItMissedChanges() {
    try (Replication replication =
        TestStack.loaded(
            Items.TABLES
                + "create table quiet (id int primary key); insert into quiet values (1)")) {
      TestStack.awaitStored(replication);
      replication.setSource("table.items.paused=true\ntable.quiet.paused=TRUE");
      replication.start();
      TestStack.awaitReason(replication, "quiet", "paused");
      Items.change(replication, 1);
      String written = replication.source().text("select pg_current_wal_flush_lsn()::text");
      TestStack.awaitRows(
          replication,
          "select item from events union all select id from items where id in (1, 101) and not"
              + " _sluice_deleted",
          "(0)",
          "(1)",
          "(1)");
      replication.eventually(
          () ->
              assertThat(
                      replication
                          .source()
                          .test(
                              "select confirmed_flush_lsn + 8 >= ?::pg_lsn from"
                                  + " pg_replication_slots where database = current_database()",
                              written))
                  .isTrue());
      replication.sourceConfig().keySet().removeIf(name -> name.endsWith("paused"));
      replication.start();
      Items.changeAndAwait(replication, 2);
      TestStack.awaitRows(
          replication,
          "select distinct state, reason from pgsluice._sluice_tables",
          "(streaming,)");
      assertThat(Topic.read(replication.name() + ".public.quiet")).hasSize(1);
    }
  }

  @Test
  void changesComeWithNoFirstReadFromWhereTheSlotStands() {
    try (Replication replication =
        TestStack.replication(
            Items.TABLES
                + "alter table items alter v set storage external, add n int; update items set v = "
                + LARGE
                + " where id = 5; create publication early for table items, events")) {
      replication
          .source()
          .execute(
              "select pg_create_logical_replication_slot('"
                  + replication.name()
                  + "', 'pgoutput')");
      replication
          .target()
          .execute(
              "create table items (id int primary key, v text, n int, _sluice_seq bigint); insert"
                  + " into items values (1, 'first'), (2, 'first')");
      replication
          .source()
          .execute(
              "delete from items where id = 1; update items set n = 1 where id = 5; delete from"
                  + " events");
      replication.setSource("read.first=false\npublication=early\nslot=" + replication.name());
      replication.start();
      replication.source().execute("insert into events values (7)");
      TestStack.awaitRows(
          replication,
          "select id, length(v), _sluice_deleted from items union all select item, 0,"
              + " _sluice_deleted from events",
          "(1,5,t)",
          "(2,5,f)",
          "(5,12800,f)",
          "(7,0,f)");
      replication.setSource("read.generation=1");
      replication.start();
      replication.awaitEqual();
    }
  }

  @Test
  void decimalsChangeForConsumersAndStayExactForTheSink() {
    try (Replication replication =
        TestStack.replication(
            Stream.of("strings", "floats")
                .map(
                    """
                    create table %1$s (id numeric(30) primary key, price numeric(30,2), free numeric);
                    insert into %1$s values (1, 12.5, 1.10), (2, 1234567890123456789012.34, 'NaN'), (3, 0, 1e400), (4, -100, 1e-7), (5, 1e22, 300);
                    """
                        ::formatted)
                .collect(joining()))) {
      replication.setSource("decimals=string\ntable.floats.decimals=float64");
      replication.start();
      replication.awaitEqual();
      assertThat(
              Stream.of("strings", "floats")
                  .map(
                      table ->
                          Topic.values(replication.name() + ".public." + table)
                              .get(0)
                              .path("after")
                              .toString()))
          .containsExactly(
              "{\"id\":\"1\",\"price\":\"12.50\",\"free\":\"1.10\"}",
              "{\"id\":1,\"price\":12.5,\"free\":1.1}");
    }
  }

  private static void awaitFiltered(Replication replication, List<String> tables) {
    tables.forEach(
        table ->
            TestStack.awaitSame(
                replication,
                "select id, body from " + table + " where region = 'eu'",
                "select id, body from " + table + " where not _sluice_deleted"));
  }

  @Test
  void renameBringsATableUnderMoreRulesAndAResetForgetsNone() {
    try (Replication replication =
        TestStack.replication(
            """
            create table people (id int primary key, ssn text, api_token text); insert into people values (1, 'open', 'secret');
            create table private_notes (id int primary key, ssn text)
            """)) {
      replication.setSource(
          """
          table.*.columns.exclude=*_token
          table.private_*.columns.exclude=ssn
          table.private_*.filter=id < 9\
          """);
      replication.start();
      TestStack.awaitRows(replication, "select id, ssn from people", "(1,open)");
      replication
          .source()
          .execute(
              "alter table people rename to private_people; alter table private_people rename"
                  + " api_token to code");
      TestStack.awaitRows(replication, "select id from private_people", "(1)");
      replication
          .source()
          .execute(
              "insert into private_people values (9, 'secret', 'secret'), (2, 'secret', 'secret')");
      TestStack.awaitRows(replication, "select id from private_people", "(1)", "(2)");

      TestStack.awaitStored(replication);
      assertThat(new Cli(replication).exactly("reset", replication.name(), "--wait").code())
          .isZero();
      replication.source().execute("insert into private_people values (3, 'secret', 'secret')");
      TestStack.awaitRows(replication, "select id from private_people", "(1)", "(2)", "(3)");
      assertThat(Topic.read(replication.name() + ".public.private_people"))
          .isNotEmpty()
          .noneMatch(record -> String.valueOf(record.value()).contains("secret"));
    }
  }
}

package io.pgsluice.harness;

import static io.pgsluice.harness.TestStack.awaitReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Workload;
import io.pgsluice.postgres.Session;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The slot, the publication, and Harmless. */
@Isolated
class SourceIT {
  private static final String ITEMS =
      "create table items (id int primary key, v text); insert into items values (1, 'a'), (2,"
          + " 'b');";
  private static final String SLOT =
      " from pg_replication_slots s where database = current_database()";

  @Test
  void idleSlotAdvancesAndCanFailOver() {
    try (Replication replication = TestStack.loaded(ITEMS)) {
      Session source = replication.source();
      assertThat(source.text("select slot_name" + SLOT))
          .isEqualTo("pgsluice_" + replication.name());
      assertThat(source.text("select coalesce(to_jsonb(s) ->> 'failover', 'false')" + SLOT))
          .isEqualTo(Boolean.toString(source.majorVersion() >= 17));
      TestStack.STACK
          .source()
          .execute(
              "postgres",
              "create table busy as select generate_series(1, 100000); drop table busy");
      String written = source.text("select pg_current_wal_lsn()::text");
      replication.eventually(
          () ->
              assertThat(source.test("select confirmed_flush_lsn + 3 >= ?::pg_lsn" + SLOT, written))
                  .isTrue());
    }
  }

  @Test
  void adoptsAnAdministratorsSlotAndPublicationWithTheLeastRights() {
    try (Replication replication =
        TestStack.replication(
            ITEMS
                + """
                create table unselected (id int primary key);
                create role reader login replication password 'secret'; grant select on items to reader;
                create publication "It's ours" for table items, unselected\
                """)) {
      replication
          .source()
          .execute("select pg_create_logical_replication_slot('theirs', 'pgoutput')");
      replication
          .source()
          .execute("update items set v = 'before' where id = 1; insert into unselected values (1)");
      replication
          .sourceConfig()
          .putAll(
              Map.of(
                  "dsn",
                  TestStack.STACK.source().dsn("reader", replication.name()),
                  "password",
                  "secret",
                  "slot",
                  "theirs",
                  "publication",
                  "It's ours",
                  "tables",
                  "Items"));
      replication.start();
      TestStack.awaitRows(replication, "select v from items", "(before)", "(b)");
      replication.source().execute("delete from items where id = 2");
      TestStack.awaitRows(replication, "select v from items where not _sluice_deleted", "(before)");
      assertThat(replication.source().texts("select slot_name" + SLOT)).containsExactly("theirs");
      assertThat(replication.source().texts("select tablename from pg_publication_tables"))
          .containsExactlyInAnyOrder("items", "unselected");
      assertThat(replication.target().texts("select source_table from pgsluice._sluice_tables"))
          .containsExactly("items");
    }
  }

  @Test
  void adoptsASlotThatIsOlderThanThePublication() {
    try (Replication replication = TestStack.replication(ITEMS)) {
      replication
          .source()
          .execute(
              "select pg_create_logical_replication_slot('pgsluice_' || current_database(),"
                  + " 'pgoutput')");
      replication.source().execute("insert into items values (3, 'c')");
      replication
          .source()
          .execute("create publication pgsluice_" + replication.name() + " for table items");
      replication.start();
      replication.awaitEqual();
    }
  }

  @Test
  void tableWithoutAnIdentityWaitsUnpublishedWhileOthersFlow() {
    try (Replication replication = TestStack.loaded(ITEMS)) {
      Session source = replication.source();
      source.execute(
          "create table late (id int); insert into late values (1); alter table items drop"
              + " constraint items_pkey");
      awaitReason(replication, "late", "REPLICA IDENTITY FULL");
      awaitReason(replication, "items", "no usable replica identity");
      source.execute(
          "update late set id = 2; delete from items where id = 1; create table other (id int"
              + " primary key); insert into other values (5)");
      TestStack.awaitRows(replication, "select id from other", "(5)");

      source.execute(
          "alter table late replica identity full; alter table items add primary key (id)");
      replication.awaitEqual();
    }
  }

  @Test
  void rowWrittenBeforeItsTableWasPublishedArrives() {
    try (Replication replication =
            TestStack.replication(ITEMS + "create table added (id int primary key)");
        Session writer = TestStack.STACK.source().connect(replication.name())) {
      replication.sourceConfig().put("tables", "items");
      replication.start();
      TestStack.awaitRows(replication, "select id from items", "(1)", "(2)");
      writer.execute("begin; insert into added values (1)");
      replication.sourceConfig().put("tables", "items, added");
      replication.start();
      TestStack.awaitRows(
          replication,
          "select state from pgsluice._sluice_tables where source_table = 'added'",
          "(reading)");
      writer.execute("commit");
      replication.awaitEqual();
    }
  }

  @Test
  void inheritanceParentAndChildAreSeparateTables() {
    try (Replication replication =
        TestStack.loaded(
            ITEMS
                + "create table special (extra int, primary key (id)) inherits (items); insert into"
                + " special values (1, 'child', 5)")) {
      replication
          .source()
          .execute("update items set v = v || '!'; insert into special values (7, 'x', 8)");
      replication.awaitEqual();
      TestStack.awaitRows(replication, "select v from items", "(a!)", "(b!)");
    }
  }

  @Test
  void keysOfAnyTypeAndRowsOfAnyWidthAreChunkedRight() {
    try (Replication replication =
        TestStack.replication(
            """
            create extension citext; create type size as enum ('small', 'large', 'huge'); create domain label as size; create type pair as (a int, b text);
            create table words (word citext, size label, p pair, primary key (word, size, p));
            insert into words select (array['a', 'B', 'c', 'D'])[1 + g % 4] || g / 12, (enum_range(null::size))[1 + g % 3], (g % 2, 'x')::pair from generate_series(1, 200) g;
            create table wide (id int primary key, body text);
            insert into wide select g, repeat(md5(g::text), 20000) from generate_series(1, 40) g\
            """)) {
      replication.sourceConfig().put("table.words.chunk.rows", "7");
      replication.start();
      replication.awaitEqual();
      replication
          .source()
          .execute("update wide set id = -id; delete from words where size::size = 'large'");
      replication.awaitEqual();
    }
  }

  @Test
  void busyKeylessTableIsRead() {
    try (Replication replication =
        TestStack.replication(
            "create table history (n int); alter table history replica identity full; insert into"
                + " history select generate_series(1, 20000)")) {
      String change =
          "set synchronous_commit = off; insert into history values (1); delete from history where"
              + " ctid = (select ctid from history limit 1)";
      try (Workload writes = new Workload(replication.newSourceSession(), () -> change)) {
        replication.start();
        TestStack.awaitRows(
            replication, "select state from pgsluice._sluice_tables", "(streaming)");
        assertThat(writes.transactions()).isPositive();
      }
      replication.awaitEqual();
    }
  }

  @Test
  void secondSourceMayNotShareTheFirstOnesSlotOrPublication() {
    try (Replication replication = TestStack.loaded(ITEMS)) {
      Map<String, String> second = new HashMap<>(replication.sourceConfig());
      second.put("name", "second");
      assertThat(TestStack.connect().validate(second).problems()).containsOnlyKeys("slot");
      second.putAll(
          Map.of("topic.prefix", "second", "publication", "pgsluice_" + replication.name()));
      assertThat(TestStack.connect().validate(second).problems())
          .containsOnlyKeys("publication")
          .asString()
          .contains("belongs to the source with prefix " + replication.name());
    }
  }

  @Test
  void bytesThatAreNotUtf8FailByTableAndArriveOnceCorrected() {
    try (Replication replication = TestStack.replication("")) {
      String name = replication.name() + "_ascii";
      replication
          .source()
          .execute("create database " + name + " template template0 encoding 'SQL_ASCII'");
      replication.sourceConfig().put("dsn", TestStack.STACK.source().dsn(name));
      try (Session source = TestStack.STACK.source().connect(name)) {
        source.execute(ITEMS);
        replication.start();
        TestStack.awaitRows(replication, "select v from items", "(a)", "(b)");
        source.execute("insert into items values (3, 'é \uFFFD')");
        TestStack.awaitRows(replication, "select v from items where id = 3", "(\"é \uFFFD\")");

        source.execute("insert into items values (4, convert_from('\\x636166e9', 'SQL_ASCII'))");

        assertThat(TestStack.awaitFailure(replication.sourceName()))
            .contains("public.items", "not valid", "UTF-8");
        assertThat(replication.target().texts("select v from items where id = 4")).isEmpty();
        source.execute("update items set v = 'café' where id = 4");
        TestStack.restart(replication.sourceName());
        TestStack.awaitRows(replication, "select v from items where id = 4", "(café)");
        TestStack.stop(replication.sourceName());
        replication.eventually(
            () -> source.execute("select pg_drop_replication_slot(slot_name)" + SLOT));
      }
    }
  }

  @Test
  void lostSlotIsLoudAndAResetConverges() {
    try (Replication replication = TestStack.loaded(ITEMS)) {
      TestStack.awaitStored(replication);
      TestStack.stopSource(replication);
      replication.source().execute("select pg_drop_replication_slot(slot_name)" + SLOT);
      replication
          .source()
          .execute("delete from items where id = 1; insert into items values (3, 'c')");
      TestStack.connect().resume(replication.sourceName());
      assertThat(TestStack.awaitFailure(replication.sourceName()))
          .contains("is gone", "reset the source's offsets");

      TestStack.reset(replication.sourceName());
      replication.awaitEqual();
    }
  }
}

package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** What a user is told on POSTing a configuration. */
@Isolated
class ValidationIT {
  private static final Pattern STATEMENT =
      Pattern.compile("(GRANT|ALTER ROLE|ALTER TABLE|CREATE PUBLICATION) [^;]*;");

  @Test
  void namesEveryProblemAtOnceAndItsStatementsMendThem() {
    try (Replication replication =
        TestStack.replication(
            """
            create role newcomer login password 'secret'; create role app;
            create schema sales;
            create table sales.orders (id int primary key); insert into sales.orders values (1);
            create table guarded (id int primary key); insert into guarded values (1);
            alter table guarded enable row level security;
            create table loose (n int); insert into loose values (1);
            alter table sales.orders owner to app; alter table guarded owner to app; alter table loose owner to app\
            """)) {
      Map<String, String> config = replication.sourceConfig();
      config.putAll(
          Map.of(
              "dsn",
              TestStack.STACK.source().dsn("newcomer", replication.name()),
              "password",
              "secret",
              "tables",
              "public.*, sales.orders, sales.ordrs, later.*",
              "tables.exclude",
              "secrts",
              "chunk.row",
              "5"));

      Map<String, List<String>> problems = TestStack.connect().validate(config).problems();

      assertThat(problems)
          .containsOnlyKeys(
              "dsn", "tables", "tables.exclude", "keyless.tables", "publication", "chunk.row");
      assertThat(text(problems, "dsn")).contains("ALTER ROLE \"newcomer\" REPLICATION;");
      assertThat(text(problems, "tables"))
          .contains(
              "GRANT USAGE ON SCHEMA \"sales\"",
              "GRANT SELECT ON \"sales\".\"orders\"",
              "BYPASSRLS",
              "no table sales.ordrs",
              "Did you mean sales.orders?")
          .doesNotContain("later");
      assertThat(text(problems, "keyless.tables"))
          .contains("ALTER TABLE \"public\".\"loose\" REPLICA IDENTITY FULL;");
      assertThat(text(problems, "publication"))
          .contains("REPLICA IDENTITY FULL; CREATE PUBLICATION");
      assertThat(text(problems, "chunk.row")).contains("Did you mean chunk.rows?");

      STATEMENT
          .matcher(problems.toString())
          .results()
          .map(statement -> statement.group())
          .forEach(replication.source()::execute);
      config.keySet().removeAll(List.of("chunk.row", "tables.exclude"));
      config.put("tables", "public.*, sales.orders");
      replication.start();
      replication.awaitEqual();
    }
  }

  @Test
  void serverWithoutLogicalWalOrAFreeSlotIsRefused() {
    try (Replication replication = TestStack.replication("")) {
      replication.sourceConfig().put("dsn", TestStack.STACK.target().dsn(replication.name()));
      replication
          .target()
          .execute(
              "select pg_create_physical_replication_slot('s' || g) from generate_series(1,"
                  + " current_setting('max_replication_slots')::int) g");

      Map<String, List<String>> problems =
          TestStack.connect().validate(replication.sourceConfig()).problems();

      replication
          .target()
          .execute("select pg_drop_replication_slot(slot_name) from pg_replication_slots");
      assertThat(text(problems, "dsn")).contains("ALTER SYSTEM SET wal_level = logical;");
      assertThat(text(problems, "slot")).contains("ALTER SYSTEM SET max_replication_slots = 30;");
    }
  }

  @Test
  void wrongHostOrPasswordIsAnErrorThatHoldsNoPassword() {
    try (Replication replication = TestStack.replication("")) {
      for (Map<String, String> config :
          List.of(replication.sourceConfig(), replication.sinkConfig())) {
        config.put("password", "hunter2");
        assertThat(TestStack.connect().validate(config).problems())
            .containsOnlyKeys("password")
            .asString()
            .doesNotContain("hunter2");
        config.put("dsn", "postgres://postgres:hunter3@127.0.0.1:1/db");
        assertThat(TestStack.connect().validate(config).problems())
            .containsOnlyKeys("dsn")
            .asString()
            .contains("127.0.0.1:1/db")
            .doesNotContain("hunter");
      }
      assertThatThrownBy(replication::start)
          .hasMessageContaining("400")
          .hasMessageContaining("dsn: Cannot connect");
      assertThat(Disk.read(TestStack.STACK.kafka().worker().log())).doesNotContain("hunter");
    }
  }

  @Test
  void adoptedPublicationMustCarryEverything() {
    try (Replication replication =
        TestStack.replication(
            """
            create table parts (id int primary key) partition by range (id);
            create publication theirs for table parts with (publish = 'insert')\
            """)) {
      replication.sourceConfig().put("publication", "theirs");
      assertThat(
              text(
                  TestStack.connect().validate(replication.sourceConfig()).problems(),
                  "publication"))
          .contains(
              "SET (publish = 'insert, update, delete, truncate')",
              "SET (publish_via_partition_root = true)");
    }
  }

  @Test
  void adoptedPublicationMayFilterNeitherRowsNorColumns() {
    assumeTrue(TestStack.majorVersion() >= 15, "Filters came with Postgres 15");
    try (Replication replication =
        TestStack.replication(
            Items.TABLES
                + "create table wide (id int primary key, secret text); create publication theirs"
                + " for table items where (id > 5), wide (id)")) {
      replication.sourceConfig().put("publication", "theirs");
      String problems =
          text(TestStack.connect().validate(replication.sourceConfig()).problems(), "publication");
      assertThat(problems)
          .contains(
              "filters the rows or columns of public.items",
              "filters the rows or columns of public.wide");

      Pattern.compile("ALTER PUBLICATION [^;]*;")
          .matcher(problems)
          .results()
          .forEach(statement -> replication.source().execute(statement.group()));
      replication.start();
      replication.awaitEqual();
      Items.changeAndAwait(replication, 1);
    }
  }

  @Test
  void slotThatADeletedSourceLeftIsNamedWithTheStatementThatDropsIt() {
    try (Replication deleted = TestStack.loaded(Items.TABLES);
        Replication next = TestStack.replication(Items.TABLES)) {
      String drop = "SELECT pg_drop_replication_slot('pgsluice_" + deleted.name() + "');";
      assertThat(TestStack.connect().validate(next.sourceConfig()).warnings())
          .noneMatch(warning -> warning.contains(drop));

      TestStack.connect().delete(deleted.sourceName());

      next.eventually(
          () ->
              assertThat(TestStack.connect().validate(next.sourceConfig()).warnings())
                  .anyMatch(warning -> warning.contains(drop)));
      next.start();
      next.awaitEqual();
    }
  }

  @Test
  void ownersThatAreNoSuperusersRunBothEnds() {
    try (Replication replication = TestStack.replication("")) {
      String owner =
          "create role managed login replication password 'postgres'; alter database "
              + replication.name()
              + " owner to managed";
      replication.source().execute(owner + "; set role managed; " + Items.TABLES + "reset role");
      replication.target().execute(owner.replace(" replication", ""));
      replication
          .sourceConfig()
          .put("dsn", TestStack.STACK.source().dsn("managed", replication.name()));
      replication
          .sinkConfig()
          .put("dsn", TestStack.STACK.target().dsn("managed", replication.name()));
      replication.start();
      replication.awaitEqual();
      Items.changeAndAwait(replication, 1);
    }
  }

  @Test
  void sinkNamesMissingRightsAndWrongSettings() {
    try (Replication replication = TestStack.replication("")) {
      replication
          .target()
          .execute(
              "revoke create on schema public from public; create role loader login password"
                  + " 'secret'");
      replication
          .sinkConfig()
          .putAll(
              Map.of(
                  "dsn",
                  TestStack.STACK.target().dsn("loader", replication.name()),
                  "password",
                  "secret",
                  "deletes",
                  "gentle",
                  "commit.interval",
                  "5",
                  "table.public.*.target.table",
                  "all"));

      Map<String, List<String>> problems =
          TestStack.connect().validate(replication.sinkConfig()).problems();

      assertThat(problems)
          .containsOnlyKeys(
              "dsn", "target.schema", "deletes", "commit.interval", "table.public.*.target.table");
      assertThat(text(problems, "dsn")).contains("GRANT CREATE ON DATABASE");
      assertThat(text(problems, "deletes")).contains("soft or hard");

      STATEMENT
          .matcher(problems.toString())
          .results()
          .map(statement -> statement.group())
          .forEach(replication.target()::execute);
      replication
          .sinkConfig()
          .keySet()
          .removeAll(List.of("deletes", "commit.interval", "table.public.*.target.table"));
      replication
          .source()
          .execute("create table items (id int primary key); insert into items values (1)");
      replication.start();
      replication.awaitEqual();
    }
  }

  private static String text(Map<String, List<String>> problems, String setting) {
    return String.join("\n", problems.getOrDefault(setting, List.of()));
  }
}

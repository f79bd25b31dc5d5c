package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.PgBouncer;
import io.pgsluice.harness.stack.Relay;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionGroup;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Connections that hang, end or time out, and sessions that are in the way. */
@Isolated
class ConnectionFaultsIT {
  private static final String LONG_TABLE =
      "create table items (id int primary key, v text); insert into items select g, md5(g::text)"
          + " from generate_series(1, 100000) g;";

  @Test
  void hangingConnectionsAreNoticedAndOpenedAgain() {
    try (Relay toSource = new Relay(TestStack.STACK.source());
        Relay toTarget = new Relay(TestStack.STACK.target());
        Replication replication = TestStack.replication(Items.TABLES)) {
      replication
          .sourceConfig()
          .putAll(
              Map.of("dsn", toSource.address().dsn(replication.name()), "network.timeout", "2s"));
      replication
          .sinkConfig()
          .putAll(
              Map.of("dsn", toTarget.address().dsn(replication.name()), "network.timeout", "2s"));
      replication.start();
      replication.awaitEqual();

      assertThat(List.of(toSource.hang(), toTarget.hang()))
          .allMatch(connections -> connections >= 2);

      Items.changeAndAwait(replication, 1);
    }
  }

  @Test
  @Tag("slow")
  void statementThatIsAtWorkOutlastsTheNetworkTimeout() {
    try (Replication replication = TestStack.replication(Items.TABLES)) {
      replication.sinkConfig().put("network.timeout", "1s");
      replication.start();
      replication.awaitEqual();
      replication
          .target()
          .execute(
              """
              create function slow() returns trigger language plpgsql as 'begin perform pg_sleep(3); return new; end';
              create trigger slow before insert on events for each row execute function slow()\
              """);

      Items.changeAndAwait(replication, 1);
      assertThat(retries(replication)).isEmpty();

      // The question whether it is at work is then refused.
      TestStack.STACK
          .target()
          .execute("postgres", "alter database " + replication.name() + " allow_connections false");
      Items.changeAndAwait(replication, 2);
      assertThat(retries(replication)).isEmpty();
    }
  }

  @Test
  void frozenTaskInsideACopyLosesItsLocks() {
    try (Replication replication = TestStack.replication(Items.TABLES);
        Session frozen = replication.newTargetSession().get()) {
      replication.sinkConfig().put("network.timeout", "2s");
      replication.start();
      replication.awaitEqual();
      new SessionGroup("sink " + replication.sinkName()).join(frozen);
      frozen.execute("begin; update pgsluice._sluice_fence set generation = generation");
      assertThatCode(
              () -> frozen.driver().getCopyAPI().copyIn("copy pgsluice._sluice_stage from stdin"))
          .doesNotThrowAnyException();

      Items.changeAndAwait(replication, 1);
    }
  }

  @Test
  void sinksRetriesShowInItsTables() {
    try (Replication replication = TestStack.loaded(Items.TABLES);
        Session other = replication.newTargetSession().get()) {
      other.execute("begin; lock items");
      Items.change(replication, 1);
      assertThat(TestStack.awaitReport(replication, "The sink is retrying"))
          .contains("public.items", "lock timeout");
      assertThat(retries(replication)).anyMatch(line -> line.contains("lock timeout"));

      other.execute("commit");
      replication.awaitEqual();
      TestStack.awaitRows(replication, "select distinct reason from pgsluice._sluice_tables", "()");
    }
  }

  @Test
  void chunkWhoseBackendIsTerminatedInMidResultIsReadAgain() {
    try (Relay relay = new Relay(TestStack.STACK.source());
        // A chunk that is larger than the sockets' buffers.
        Replication replication =
            TestStack.replication(
                "create table items (id int primary key, v text); insert into items select g,"
                    + " repeat(md5(g::text), 700) from generate_series(1, 1000) g")) {
      replication.sourceConfig().put("dsn", relay.address().dsn(replication.name()));
      AtomicBoolean terminated = new AtomicBoolean();
      relay.onceAfter(
          500_000,
          () ->
              terminated.set(
                  replication
                      .newSourceSession()
                      .get()
                      .test(
                          "select bool_or(pg_terminate_backend(pid)) from pg_stat_activity where"
                              + " datname = current_database() and query ~ '^copy'")));
      replication.start();

      replication.awaitEqual();
      assertThat(terminated).isTrue();
    }
  }

  @Test
  void vacuumFullBetweenChunksSucceedsAndNoRowIsMissed() {
    try (Replication replication =
        TestStack.replication(LONG_TABLE + "delete from items where id % 3 = 0")) {
      replication.sourceConfig().put("chunk.rows", "100");
      replication.start();
      TestStack.awaitRows(
          replication, "select state, rows_read > 0 from pgsluice._sluice_tables", "(reading,t)");

      replication.source().execute("set lock_timeout = '10s'");
      replication.source().execute("vacuum full items");

      TestStack.awaitRows(replication, "select state from pgsluice._sluice_tables", "(reading)");
      replication.awaitEqual();
    }
  }

  @Test
  void serversShortTimeoutsEndNoRead() {
    try (Replication replication =
        TestStack.replication(
            LONG_TABLE
                + "create table keyless as table items; alter table keyless replica identity"
                + " full")) {
      for (Session side : List.of(replication.source(), replication.target())) {
        for (String timeout :
            List.of(
                "statement_timeout",
                "idle_in_transaction_session_timeout",
                "idle_session_timeout")) {
          side.execute("alter database " + replication.name() + " set " + timeout + " = '100ms'");
        }
      }
      replication.start();

      replication.awaitEqual();
      assertThat(retries(replication)).isEmpty();
    }
  }

  @Test
  void slotCreationSaysWhatItWaitsForAndCanBeStopped() {
    try (Replication replication = TestStack.replication(Items.TABLES);
        Session writer = replication.newSourceSession().get()) {
      writer.execute("begin; insert into events values (1)");
      replication.start();
      String report =
          TestStack.awaitReport(
              replication, "waits for the open transaction of process " + writer.backend());
      replication.eventually(
          () ->
              assertThat(
                      TestStack.connect()
                          .offsets(replication.sourceName())
                          .findValuesAsText("message"))
                  .containsExactly(report));

      TestStack.stopSource(replication);
      writer.execute("commit");
      TestStack.connect().resume(replication.sourceName());

      replication.awaitEqual();
      replication.eventually(
          () ->
              assertThat(
                      TestStack.connect()
                          .offsets(replication.sourceName())
                          .findValuesAsText("message"))
                  .isEmpty());
    }
  }

  @Test
  void poolerIsRefusedInTransactionModeAndWorksInSessionMode() {
    assumeTrue(PgBouncer.installed(), "PgBouncer is not installed");
    try (PgBouncer transactions = new PgBouncer(TestStack.STACK.target(), "transaction");
        PgBouncer sessions = new PgBouncer(TestStack.STACK.target(), "session");
        Replication replication = TestStack.replication(Items.TABLES)) {
      replication.sinkConfig().put("dsn", transactions.address().dsn(replication.name()));
      assertThat(TestStack.connect().validate(replication.sinkConfig()).problems())
          .containsOnlyKeys("dsn")
          .asString()
          .contains("pooler in transaction mode");

      replication.sinkConfig().put("dsn", sessions.address().dsn(replication.name()));
      replication.start();
      Items.changeAndAwait(replication, 1);
    }
  }

  private static List<String> retries(Replication replication) {
    return Disk.read(TestStack.STACK.kafka().worker().log())
        .lines()
        .filter(
            line -> line.contains("[" + replication.name() + "-") && line.contains("Trying again"))
        .toList();
  }
}

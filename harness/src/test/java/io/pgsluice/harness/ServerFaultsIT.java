package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.LocalPostgres;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.postgres.Session;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that stop, go back in time, or are replaced. */
@Isolated
class ServerFaultsIT {
  @Test
  void fastRestartOfTheSourceIsNotHeldUpEvenByAPausedConnector() {
    try (OwnServers servers = OwnServers.loaded(Items.TABLES)) {
      Replication replication = servers.replication();
      TestStack.pause(replication.sourceName());
      // More than the source buffers, so the stream cannot be drained or confirmed.
      replication.source().execute("insert into events select generate_series(1, 100000)");

      servers.source().shutDown();
      TestStack.connect().resume(replication.sourceName());
      TestStack.awaitReport(replication, "The source is retrying");
      servers.source().start();

      replication.awaitEqual();
      TestStack.awaitRows(
          replication,
          "select distinct state, reason from pgsluice._sluice_tables",
          "(streaming,)");
    }
  }

  @Test
  void outageLongerThanTheRetryTimeoutFailsBothTasksAndLosesNothing() {
    try (OwnServers servers = OwnServers.start(Items.TABLES)) {
      Replication replication = servers.replication();
      replication.sourceConfig().put("retry.timeout", "2s");
      replication.sinkConfig().put("retry.timeout", "2s");
      replication.start();
      replication.awaitEqual();

      servers.target().crash();
      Items.change(replication, 1);
      servers.source().crash();
      List<String> connectors = List.of(replication.sourceName(), replication.sinkName());
      connectors.forEach(
          name -> assertThat(TestStack.awaitFailure(name)).contains("Gave up after retry.timeout"));

      servers.source().start();
      servers.target().start();
      connectors.forEach(TestStack::restart);
      replication.awaitEqual();
    }
  }

  @Test
  void restoredTargetCatchesUpUnaided() {
    try (OwnServers servers = OwnServers.loaded(Items.TABLES)) {
      Replication replication = servers.replication();
      servers.target().backUp();
      Items.changeAndAwait(replication, 1);

      servers.target().restore();

      Items.changeAndAwait(replication, 2);
    }
  }

  @Test
  @Tag("slow")
  void restoredOrReplacedSourceIsLoudAndAResetConverges() {
    try (OwnServers servers = OwnServers.loaded(Items.TABLES)) {
      Replication replication = servers.replication();
      servers.source().backUp();
      replication.eventually(() -> replication.source().execute("select pg_switch_wal()"));
      Items.changeAndAwait(replication, 1);
      TestStack.awaitStored(replication);

      servers.source().restore();
      assertThat(TestStack.awaitFailure(replication.sourceName()))
          .contains("restored or promoted from an older state", "reset the source's offsets");
      TestStack.reset(replication.sourceName());
      replication.awaitEqual();
      TestStack.awaitStored(replication);

      TestStack.stop(replication.sourceName());
      servers.source().crash();
      servers.source().create();
      servers.source().address().execute("postgres", "create database " + replication.name());
      replication.eventually(() -> replication.source().execute(Items.TABLES));
      Items.change(replication, 2);
      TestStack.connect().resume(replication.sourceName());
      assertThat(TestStack.awaitFailure(replication.sourceName()))
          .contains("another Postgres server");
      TestStack.reset(replication.sourceName());
      replication.awaitEqual();
    }
  }

  @Test
  void invalidatedSlotIsLoudAndAResetAloneMendsIt() {
    try (OwnServers servers = OwnServers.loaded(Items.TABLES)) {
      Replication replication = servers.replication();
      TestStack.stopSource(replication);
      configure(replication.source(), "max_slot_wal_keep_size = '1MB'");
      Items.change(replication, 1);
      replication.eventually(
          () -> {
            replication.source().execute("insert into events values (1); select pg_switch_wal()");
            replication.source().execute("checkpoint");
            assertThat(replication.source().text("select wal_status from pg_replication_slots"))
                .isEqualTo("lost");
          });
      configure(replication.source(), "max_slot_wal_keep_size = -1");

      TestStack.connect().resume(replication.sourceName());
      assertThat(TestStack.awaitFailure(replication.sourceName()))
          .contains("invalidated slot", "reset the source's offsets");
      TestStack.reset(replication.sourceName());
      replication.awaitEqual();
    }
  }

  @Test
  @Tag("slow")
  void retainedWalIsReportedPastASizeAndNearTheCap() {
    try (OwnServers servers = OwnServers.start(Items.TABLES);
        Session holder = servers.replication().newSourceSession().get()) {
      Replication replication = servers.replication();
      replication.sourceConfig().put("wal.warning.size", "20MiB");
      replication.start();
      replication.awaitEqual();

      holder.execute("begin; insert into events values (1)");
      IntStream.range(0, 4)
          .forEach(
              i ->
                  replication
                      .source()
                      .execute("insert into events values (2); select pg_switch_wal()"));
      TestStack.awaitReport(
          replication, "no max_slot_wal_keep_size keeps it from filling the disk");
      String cap =
          replication
              .source()
              .text(
                  "select (pg_current_wal_lsn() - restart_lsn)::int8 / 900000 from"
                      + " pg_replication_slots");
      configure(replication.source(), "max_slot_wal_keep_size = " + cap);
      TestStack.awaitReport(
          replication, "invalidated past max_slot_wal_keep_size, which is " + cap + " MiB");
      assertThat(Disk.read(TestStack.STACK.kafka().worker().log()))
          .contains("Slot pgsluice_" + replication.name() + " retains");
    }
  }

  @ParameterizedTest(name = "standby has all: {0}")
  @ValueSource(booleans = {true, false})
  void promotedStandbyCarriesOnOrReportsTheGap(boolean standbyHasAll) {
    assumeTrue(TestStack.majorVersion() >= 17, "Slots are synced from Postgres 17 on");
    try (LocalPostgres primary = TestStack.STACK.newServer("logical");
        LocalPostgres standby = TestStack.STACK.newServer("logical");
        Replication replication =
            TestStack.replication(primary.address(), TestStack.STACK.target(), Items.TABLES)) {
      standby.follow(primary);
      Session follower = standby.address().connect("postgres");
      configure(follower, "hot_standby_feedback = on");
      replication
          .sourceConfig()
          .put(
              "dsn",
              "host=127.0.0.1,127.0.0.1 user=postgres target_session_attrs=read-write dbname=%s port=%d,%d"
                  .formatted(
                      replication.name(), primary.address().port(), standby.address().port()));
      replication.start();
      Items.changeAndAwait(replication, 1);
      replication.eventually(
          () -> {
            // Syncing waits for the slot to pass what the standby has already cleaned up.
            replication.source().execute("select pg_log_standby_snapshot()");
            follower.execute("select pg_sync_replication_slots()");
            assertThat(follower.test("select synced and not temporary from pg_replication_slots"))
                .isTrue();
          });

      if (standbyHasAll) {
        Items.changeAndAwait(replication, 2);
        primary.shutDown();
      } else {
        standby.shutDown();
        Items.changeAndAwait(replication, 2);
        TestStack.awaitStored(replication);
        primary.crash();
        standby.start();
      }
      standby.address().execute("postgres", "select pg_promote()");
      replication.failOverTo(standby.address());
      Items.change(replication, 3);

      if (!standbyHasAll) {
        assertThat(TestStack.awaitFailure(replication.sourceName()))
            .contains("promoted from an older state");
        TestStack.reset(replication.sourceName());
      }
      replication.awaitEqual();
      assertThat(
              Topic.values(replication.name() + ".public.events").stream()
                  .filter(
                      value ->
                          value.path("op").asText().equals("r")
                              && value.at("/after/item").asInt() == 0))
          .as("reads")
          .hasSize(standbyHasAll ? 1 : 2);
      follower.close();
    }
  }

  private static void configure(Session server, String setting) {
    server.execute("alter system set " + setting);
    server.execute("select pg_reload_conf()");
  }
}

package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Worker;
import io.pgsluice.postgres.Session;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Workers and brokers that stop, and connectors that are paused, stopped or doubled. */
@Isolated
class ConnectFaultsIT {
  private static final Worker WORKER = TestStack.STACK.kafka().worker();

  @Test
  void interleavedCommitsSurviveAKilledWorker() {
    killBetweenInterleavedCommits(false);
  }

  @Test
  @Tag("slow")
  void theyDoInExactlyOnceSourceModeToo() {
    killBetweenInterleavedCommits(true);
  }

  private static void killBetweenInterleavedCommits(boolean exactlyOnce) {
    try (Replication replication = TestStack.replication(Items.TABLES);
        Session first = replication.newSourceSession().get();
        Session second = replication.newSourceSession().get()) {
      if (exactlyOnce) {
        restartWorker(true);
      }
      replication.start();
      replication.awaitEqual();
      first.execute("begin; insert into events values (1)");
      second.execute("begin; insert into events values (2)");
      first.execute("insert into events select 3 from generate_series(1, 30000)");
      second.execute("commit");
      TestStack.awaitRows(replication, "select item from events", "(0)", "(2)");
      TestStack.awaitStored(replication);
      second.execute("insert into events values (4)");

      // Between the commits, with the slot confirmed past the open transaction's first change.
      restartWorker(exactlyOnce);
      TestStack.awaitRows(replication, "select item from events", "(0)", "(2)", "(4)");
      first.execute("commit");
      replication.eventually(
          () ->
              assertThat(Topic.read(replication.name() + ".public.events")).hasSizeGreaterThan(10));
      restartWorker(exactlyOnce);

      Items.changeAndAwait(replication, 5);
    } finally {
      if (exactlyOnce) {
        restartWorker(false);
      }
    }
  }

  @Test
  @Tag("slow")
  void shortSenderTimeoutLosesNothingWhilePausedOrWhileTheProducerBlocks() {
    try (Replication replication = TestStack.replication(Items.TABLES)) {
      replication
          .source()
          .execute("alter database " + replication.name() + " set wal_sender_timeout = '5s'");
      replication.sourceConfig().put("network.timeout", "5s");
      replication.start();
      replication.awaitEqual();
      String sender =
          "select active_pid from pg_replication_slots where database = current_database()";
      List<String> before = replication.source().texts(sender);

      TestStack.pause(replication.sourceName());
      replication.source().execute("insert into events select generate_series(1, 50000)");
      await()
          .during(Duration.ofSeconds(7))
          .atMost(Duration.ofSeconds(30))
          .until(() -> replication.source().texts(sender).equals(before));
      TestStack.connect().resume(replication.sourceName());
      replication.awaitEqual();

      TestStack.STACK.kafka().freezeBroker();
      try {
        replication.source().execute("insert into events select generate_series(1, 50000)");
        // Connect stops the tasks of a worker that has lost its broker, so this stream resumes.
        replication.keepsRunningFor(Duration.ofSeconds(30));
      } finally {
        TestStack.STACK.kafka().thawBroker();
      }

      replication.awaitEqual();
    }
  }

  @Test
  void pauseStopAndResumeLoseNothingAtEitherEnd() {
    try (Replication replication = TestStack.loaded(Items.TABLES)) {
      int round = 1;
      for (String connector : List.of(replication.sourceName(), replication.sinkName())) {
        for (Consumer<String> halt : List.<Consumer<String>>of(TestStack::pause, TestStack::stop)) {
          halt.accept(connector);
          Items.change(replication, round++);
          TestStack.connect().resume(connector);
          replication.awaitEqual();
        }
      }
    }
  }

  @Test
  void secondSinkAndSecondPipelineShareATargetDatabase() {
    try (Replication first = TestStack.loaded(Items.TABLES);
        Replication second = TestStack.replication(Items.TABLES)) {
      Items.changeAndAwait(first, 1);
      Map<String, String> copy = new HashMap<>(first.sinkConfig());
      copy.putAll(Map.of("name", first.name() + "-copy", "target.schema", "copy"));
      TestStack.connect().create(copy.get("name"), copy);
      second.sinkConfig().put("dsn", first.sinkConfig().get("dsn"));
      second.start();
      TestStack.awaitReason(first, "items", "belongs to public.items of prefix " + first.name());
      second.sinkConfig().put("target.schema", "other");
      second.start();

      Items.change(first, 2);
      Items.change(second, 3);
      first.awaitEqual();
      for (String query : List.of("select id, v from %sitems", "select item from %sevents")) {
        Map.of("copy.", first, "other.", second)
            .forEach(
                (schema, origin) ->
                    TestStack.awaitRows(
                        first,
                        query.formatted(schema) + " where not _sluice_deleted",
                        origin
                            .source()
                            .texts("select r::text from (" + query.formatted("") + ") r")
                            .toArray(String[]::new)));
      }
    }
  }

  private static void restartWorker(boolean exactlyOnce) {
    WORKER.kill();
    WORKER.configure(exactlyOnce);
    WORKER.start();
  }
}

package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.pgsluice.cli.ConnectClient;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** The one stack that all end-to-end tests share. Each test has databases and topics of its own. */
final class TestStack {
  static final Stack STACK = Stack.start();
  private static final AtomicInteger COUNT = new AtomicInteger();

  private TestStack() {}

  static Replication replication(String sourceSql) {
    Replication replication = new Replication(STACK, "test" + COUNT.incrementAndGet());
    replication.sinkConfig().put("consumer.override.metadata.max.age.ms", "200");
    replication.sinkConfig().put("naming", "source");
    replication.source().execute(sourceSql);
    return replication;
  }

  /** Started, and with its first read complete. */
  static Replication loaded(String sourceSql) {
    Replication replication = replication(sourceSql);
    replication.start();
    replication.awaitEqual();
    return replication;
  }

  static ConnectClient connect() {
    return STACK.kafka().connect();
  }

  static String awaitFailure(String connector) {
    return await()
        .atMost(Duration.ofSeconds(60))
        .ignoreException(ConnectClient.Failure.class)
        .until(() -> connect().failure(connector), Optional::isPresent)
        .orElseThrow();
  }

  /** Waits until the table waits for a reason that holds the text, and returns that reason. */
  static String awaitReason(Replication replication, String table, String text) {
    String query =
        "select reason from pgsluice._sluice_tables where source_table = ? and state = 'waiting'"
            + " and strpos(reason, ?) > 0";
    replication.eventually(
        () -> assertThat(replication.target().texts(query, table, text)).isNotEmpty());
    return replication.target().text(query, table, text);
  }

  static void awaitRows(Replication replication, String targetQuery, String... rows) {
    replication.eventually(
        () ->
            assertThat(replication.target().texts("select r::text from (" + targetQuery + ") r"))
                .containsExactlyInAnyOrder(rows));
  }

  static void restart(String connector) {
    connect().restartTasks(connector);
    await().atMost(Duration.ofSeconds(30)).until(() -> connect().failure(connector).isEmpty());
  }

  static void stopSource(Replication replication) {
    connect().stop(replication.sourceName());
    await()
        .atMost(Duration.ofSeconds(30))
        .until(
            () ->
                connect().status(replication.sourceName()).path("tasks").isEmpty()
                    && !replication
                        .source()
                        .test(
                            "select true from pg_replication_slots where active and database ="
                                + " current_database()"));
  }
}

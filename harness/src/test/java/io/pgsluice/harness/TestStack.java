package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Cluster;
import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.DebeziumPlugins;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Dumps;
import io.pgsluice.harness.stack.Exporter;
import io.pgsluice.harness.stack.Postgres;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** The one stack that all end-to-end tests share. Each test has databases and topics of its own. */
final class TestStack {
  static final Exporter EXPORTER = new Exporter();
  static final Stack STACK =
      Stack.start(
          new Cluster(
                  1,
                  false,
                  true,
                  Cluster.SMALL_HEAP_MIB,
                  List.of(DebeziumPlugins.folder(), LineSink.plugin()))
              .withOptions(EXPORTER.javaOption()));
  private static final AtomicInteger COUNT = new AtomicInteger();

  private TestStack() {}

  static Replication replication(String sourceSql) {
    return replication(STACK.source(), STACK.target(), sourceSql);
  }

  static Replication packed(String sourceSql) {
    return replication("packed", STACK.source(), STACK.target(), sourceSql);
  }

  /**
   * Only the roles that start with its name are described, since tests share the servers. The SQL
   * has that name for each {@code @}.
   */
  static Replication mirror(String sourceSql) {
    assumeTrue(Dumps.available(STACK.binaries()), "These binaries of Postgres have no pg_dump");
    Replication replication = replication("mirror", STACK.source(), STACK.target(), "select");
    replication.setSource("roles=" + replication.name() + "_*");
    run(replication, sourceSql);
    return replication;
  }

  static void run(Replication mirror, String sourceSql) {
    Command.run(
        Checkout.root(),
        List.of(
            STACK.binaries().resolve("psql").toString(),
            "-Xq",
            "-vON_ERROR_STOP=1",
            mirror.sourceServer().dsn(mirror.name()),
            "-f",
            Disk.write(
                    Checkout.root().resolve("harness/target/sql/" + mirror.name()),
                    sourceSql.replaceAll("@(?=_)", mirror.name()))
                .toString()));
  }

  static void awaitMirrored(Replication mirror) {
    new Dumps(STACK.binaries(), mirror).awaitSame(mirror.name() + "_");
  }

  static Replication replication(Postgres source, Postgres target, String sourceSql) {
    return replication("warehouse", source, target, sourceSql);
  }

  private static Replication replication(
      String example, Postgres source, Postgres target, String sourceSql) {
    Replication replication =
        new Replication(STACK.kafka(), source, target, "test" + COUNT.incrementAndGet());
    replication.useExample(example);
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

  /** Makes the source connect as a new role, whose name goes into the grants. */
  static void useReader(Replication replication, String grants) {
    String role = replication.name() + "_reader";
    replication
        .source()
        .execute(
            "create role "
                + role
                + " login password '"
                + Postgres.PASSWORD
                + "'; "
                + grants.formatted(role));
    replication.setSource("dsn=" + replication.sourceServer().dsn(role, replication.name()));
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
        "select reason from pgsluice._sluice_tables where source_table = ? and state in ('waiting',"
            + " 'gone') and strpos(reason, ?) > 0";
    replication.eventually(
        () -> assertThat(replication.target().texts(query, table, text)).isNotEmpty());
    return replication.target().text(query, table, text);
  }

  /** Waits for something that concerns all tables, whatever their states. */
  static String awaitReport(Replication replication, String text) {
    AtomicReference<String> report = new AtomicReference<>();
    replication.eventually(
        () -> {
          List<String> reasons =
              replication
                  .target()
                  .texts(
                      "select reason from pgsluice._sluice_tables where strpos(reason, ?) > 0",
                      text);
          assertThat(reasons).as("reasons with: %s", text).isNotEmpty();
          report.set(reasons.get(0));
        });
    return report.get();
  }

  /** Waits until Connect's offset covers every read, and all that has been written. */
  static void awaitStored(Replication replication) {
    Lsn written = Lsn.parse(replication.source().text("select pg_current_wal_flush_lsn()::text"));

    replication.eventually(
        () -> {
          JsonNode offsets = connect().offsets(replication.sourceName());
          assertThat(offsets.findValuesAsText("lsn"))
              .anyMatch(lsn -> lsn.equals("0/0") || !Lsn.parse(lsn).before(written));
          assertThat(offsets.findValuesAsText("tables").toString())
              .contains("LOADED")
              .doesNotContain("UNREAD");
        });
  }

  static int majorVersion() {
    try (Session session = STACK.source().connect("postgres")) {
      return session.majorVersion();
    }
  }

  static void pause(String connector) {
    connect().pause(connector);
    awaitStates(connector, "PAUSED");
  }

  static void stop(String connector) {
    connect().stop(connector);
    awaitStates(connector, "STOPPED");
  }

  /** Stops it, resets its offsets and resumes it. */
  static void reset(String connector) {
    stop(connector);
    connect().resetOffsets(connector);
    connect().resume(connector);
  }

  private static void awaitStates(String connector, String state) {
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () ->
                assertThat(connect().statusJson(connector).findValuesAsText("state"))
                    .containsOnly(state));
  }

  static void awaitRows(Replication replication, String targetQuery, String... rows) {
    replication.eventually(
        () ->
            assertThat(replication.target().texts("select r::text from (" + targetQuery + ") r"))
                .containsExactlyInAnyOrder(rows));
  }

  /** Waits until the two queries give the same rows. */
  static void awaitSame(Replication replication, String sourceQuery, String targetQuery) {
    String sorted = "select r::text collate \"C\" from (%s) r order by 1";
    replication.eventually(
        () -> {
          List<String> wanted = replication.source().lines(sorted.formatted(sourceQuery));
          List<String> found = replication.target().lines(sorted.formatted(targetQuery));
          int first = Arrays.mismatch(wanted.toArray(), found.toArray());
          // From the first difference on, and only a few, since tables can be large.
          if (first >= 0) {
            assertThat(found.stream().skip(first).limit(3).toList())
                .as(targetQuery)
                .isEqualTo(wanted.stream().skip(first).limit(3).toList());
          }
        });
  }

  /** Waits for a sync of the table that started after this call. */
  static void awaitSync(Replication replication, String table) {
    long now = System.currentTimeMillis();
    replication.eventually(
        () ->
            assertThat(
                    replication
                        .target()
                        .test(
                            "select true from pgsluice._sluice_syncs where source_table = ? and"
                                + " rows is not null and started_at > to_timestamp(?::int8 /"
                                + " 1000.0)",
                            table,
                            now))
                .isTrue());
  }

  static void restartWorker() {
    STACK.kafka().worker().kill();
    STACK.kafka().worker().start();
  }

  static void restart(String connector) {
    connect().restartTasks(connector);
    await().atMost(Duration.ofSeconds(30)).until(() -> connect().failure(connector).isEmpty());
  }

  static void stopSource(Replication replication) {
    stop(replication.sourceName());
    await()
        .atMost(Duration.ofSeconds(30))
        .until(
            () ->
                !replication
                    .source()
                    .test(
                        "select true from pg_replication_slots where active and database ="
                            + " current_database()"));
  }
}

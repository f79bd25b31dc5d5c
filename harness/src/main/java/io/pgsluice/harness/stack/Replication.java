package io.pgsluice.harness.stack;

import static org.awaitility.Awaitility.await;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.postgres.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;

/**
 * A database on each server, and the two connectors between them, set up from the shipped example.
 */
public final class Replication implements AutoCloseable {
  private final String name;
  private final Kafka kafka;
  private final ConnectClient connect;
  private Postgres sourceServer;
  private final Postgres targetServer;
  private SessionHolder source;
  private final SessionHolder target;
  private final Map<String, String> sourceConfig = new HashMap<>();
  private final Map<String, String> sinkConfig = new HashMap<>();

  private Duration patience = Duration.ofSeconds(Long.getLong("patience", 90));

  /** The name serves for both databases and the topic prefix. */
  public Replication(Stack stack, String name) {
    this(stack.kafka(), stack.source(), stack.target(), name);
  }

  public Replication(Kafka kafka, Postgres sourceServer, Postgres targetServer, String name) {
    this.name = name;
    this.kafka = kafka;
    this.connect = kafka.connect();
    this.sourceServer = sourceServer;
    this.targetServer = targetServer;
    sourceServer.execute("postgres", "create database " + Sql.name(name));
    targetServer.execute("postgres", "create database " + Sql.name(name));
    source = sourceServer.holder(name);
    target = targetServer.holder(name);
    useExample("warehouse");
  }

  /** Replaces all settings. */
  public void useExample(String example) {
    sourceConfig.clear();
    sourceConfig.putAll(Checkout.example(example, "source"));
    sinkConfig.clear();
    sinkConfig.putAll(Checkout.example(example, "sink"));
    sourceConfig.putAll(
        Map.of(
            "name", sourceName(), "dsn", sourceServer.dsn("postgres", name), "topic.prefix", name));
    sinkConfig.putAll(
        Map.of(
            "name",
            sinkName(),
            "dsn",
            targetServer.dsn("postgres", name),
            "topics.regex",
            name + "\\..*"));
  }

  /** For this class's own sessions. The connector finds the new primary by itself. */
  public void failOverTo(Postgres promoted) {
    source.close();
    sourceServer = promoted;
    source = promoted.holder(name);
  }

  public Replication patience(Duration longest) {
    patience = longest;
    return this;
  }

  public String name() {
    return name;
  }

  public Postgres sourceServer() {
    return sourceServer;
  }

  public Postgres targetServer() {
    return targetServer;
  }

  public ConnectClient connect() {
    return connect;
  }

  public String sourceName() {
    return name + "-source";
  }

  public String sinkName() {
    return name + "-sink";
  }

  public Session source() {
    return source.get();
  }

  public Session target() {
    return target.get();
  }

  public SessionHolder newSourceSession() {
    return sourceServer.holder(name);
  }

  public SessionHolder newTargetSession() {
    return targetServer.holder(name);
  }

  /** Changes take effect at {@link #start}. */
  public Map<String, String> sourceConfig() {
    return sourceConfig;
  }

  public Map<String, String> sinkConfig() {
    return sinkConfig;
  }

  /** Takes a line for each setting: its name, {@code =} and its value. */
  public void setSource(String settings) {
    set(sourceConfig, settings);
  }

  public void setSink(String settings) {
    set(sinkConfig, settings);
  }

  /** For topics that something else fills. */
  public void startSink() {
    put(sinkName(), sinkConfig);
  }

  /** Creates the connectors, or gives them their changed settings. */
  public void start() {
    put(sourceName(), sourceConfig);
    put(sinkName(), sinkConfig);
  }

  /** Waits until the assertion holds, and gives up at once if a connector fails. */
  public void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(patience)
        .pollInSameThread()
        .failFast(this::checkRunning)
        .ignoreExceptionsMatching(
            e ->
                e instanceof SluiceException failure
                    && (failure.catalogMoved() || failure.retriable()))
        .untilAsserted(assertion);
  }

  public void awaitEqual() {
    eventually(
        () -> {
          Map<TableName, String> differences =
              new Comparison(source(), target(), "mirror".equals(sinkConfig.get("target.layout")))
                  .differences();
          if (!differences.isEmpty()) {
            throw new AssertionError("Tables differ: " + differences);
          }
        });
  }

  /** For an outage or a load that has to last. */
  public void keepsRunningFor(Duration length) {
    Instant end = Instant.now().plus(length);
    await()
        .forever()
        .pollInterval(Duration.ofSeconds(1))
        .failFast(this::checkRunning)
        .until(() -> Instant.now().isAfter(end));
  }

  public void checkRunning() {
    kafka.checkAlive();
    for (String connector : List.of(sourceName(), sinkName())) {
      try {
        connect
            .failure(connector)
            .ifPresent(
                trace -> {
                  throw new AssertionError(connector + " failed: " + trace);
                });
      } catch (ConnectClient.Failure noStatusYet) {
        // A connector that never starts shows as a condition that never holds.
      }
    }
  }

  /** Deletes the connectors and drops the slot. */
  @Override
  public void close() {
    connect.connectors().stream()
        .filter(connector -> connector.startsWith(name + "-"))
        .forEach(connect::delete);
    await()
        .atMost(patience)
        .ignoreException(SluiceException.class)
        .untilAsserted(
            () ->
                source()
                    .execute(
                        "select pg_drop_replication_slot(slot_name) from pg_replication_slots where"
                            + " database = current_database()"));
    source.close();
    target.close();
  }

  private static void set(Map<String, String> config, String settings) {
    settings.lines().map(line -> line.split("=", 2)).forEach(pair -> config.put(pair[0], pair[1]));
  }

  private void put(String connector, Map<String, String> config) {
    if (connect.connectors().contains(connector)) {
      connect.update(connector, config);
    } else {
      connect.create(connector, config);
    }
  }
}

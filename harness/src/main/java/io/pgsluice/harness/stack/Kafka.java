package io.pgsluice.harness.stack;

import static org.awaitility.Awaitility.await;

import io.pgsluice.cli.ConnectClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A KRaft broker and a distributed Connect worker, each in a JVM that has only Kafka's own jars.
 */
public final class Kafka {
  private final Path folder;
  private final int brokerPort = Ports.free();
  private final ConnectClient connect =
      new ConnectClient(URI.create("http://127.0.0.1:" + Ports.free()));
  private final Map<String, Process> running = new ConcurrentHashMap<>();

  Kafka(Path folder) {
    this.folder = folder;
  }

  void start() throws IOException {
    Disk.unzip(Checkout.pluginZip(), folder.resolve("plugins"));
    Disk.write(
        folder.resolve("java.args"),
        "-Djava.io.tmpdir=. -Dlog4j2.configurationFile=log4j2.properties -cp \""
            + Disk.read(Checkout.kafkaClasspath())
            + "\"");
    Disk.write(
        folder.resolve("log4j2.properties"),
        """
        rootLogger.level=WARN
        rootLogger.appenderRef.out.ref=out
        logger.ours.name=io.pgsluice
        logger.ours.level=INFO
        appender.out.type=Console
        appender.out.name=out
        appender.out.layout.type=PatternLayout
        appender.out.layout.pattern=%d %p %X{connector.context}%c{1} %m%n
        """);
    Disk.write(
        folder.resolve("broker.properties"),
        """
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@127.0.0.1:%2$d
        listeners=PLAINTEXT://%1$s,CONTROLLER://127.0.0.1:%2$d
        controller.listener.names=CONTROLLER
        log.dirs=topics
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        group.initial.rebalance.delay.ms=0
        """
            .formatted(bootstrap(), Ports.free()));
    Disk.write(
        folder.resolve("worker.properties"),
        """
        bootstrap.servers=%s
        listeners=%s
        group.id=connect
        plugin.path=plugins
        plugin.discovery=service_load
        key.converter=org.apache.kafka.connect.json.JsonConverter
        value.converter=org.apache.kafka.connect.json.JsonConverter
        config.storage.topic=connect-config
        config.storage.replication.factor=1
        offset.storage.topic=connect-offsets
        offset.storage.replication.factor=1
        offset.storage.partitions=1
        status.storage.topic=connect-status
        status.storage.replication.factor=1
        status.storage.partitions=1
        offset.flush.interval.ms=1000
        scheduled.rebalance.max.delay.ms=0
        consumer.session.timeout.ms=6000
        consumer.heartbeat.interval.ms=500
        """
            .formatted(bootstrap(), connect.uri()));
    Command.run(
        folder,
        java(
            "kafka.tools.StorageTool",
            "format",
            "-t",
            "cGdzbHVpY2UtaGFybmVzcw",
            "-c",
            "broker.properties"));
    spawn("broker", "kafka.Kafka");
    startWorker();
  }

  public String bootstrap() {
    return "127.0.0.1:" + brokerPort;
  }

  public ConnectClient connect() {
    return connect;
  }

  public Path workerLog() {
    return folder.resolve("worker.log");
  }

  /** A shell command that prints a topic. */
  public String consumerCommand(String topic) {
    return "(cd "
        + folder
        + " && java @java.args org.apache.kafka.tools.consumer.ConsoleConsumer --bootstrap-server "
        + bootstrap()
        + " --topic "
        + topic
        + " --from-beginning --max-messages 3)";
  }

  public void killWorker() {
    kill("worker");
  }

  public void startWorker() {
    spawn("worker", "org.apache.kafka.connect.cli.ConnectDistributed");
    await("the Connect worker")
        .atMost(Duration.ofMinutes(2))
        .failFast(this::checkAlive)
        .ignoreException(ConnectClient.Failure.class)
        .untilAsserted(connect::connectors);
  }

  void stop() {
    List.copyOf(running.keySet()).forEach(this::kill);
  }

  private void checkAlive() {
    running.forEach(
        (name, process) -> {
          if (!process.isAlive()) {
            throw new AssertionError(
                "The " + name + " ended:\n" + Disk.read(folder.resolve(name + ".log")));
          }
        });
  }

  private void kill(String name) {
    Optional.ofNullable(running.remove(name))
        .ifPresent(process -> process.destroyForcibly().onExit().join());
  }

  private void spawn(String name, String mainClass) {
    try {
      running.put(
          name,
          new ProcessBuilder(java(mainClass, name + ".properties"))
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(
                  ProcessBuilder.Redirect.appendTo(folder.resolve(name + ".log").toFile()))
              .start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> java(String... arguments) {
    return Stream.concat(
            Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "@java.args"),
            Stream.of(arguments))
        .toList();
  }
}

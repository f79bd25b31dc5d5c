package io.pgsluice.harness.stack;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pgsluice.cli.connect.ConnectClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;

/** A KRaft broker and its Connect workers. */
public final class Kafka {
  private static final String BROKER = "broker";

  private final Path folder;
  private final Jvms jvms;
  private final int brokerPort = Ports.free();
  private final List<Worker> workers;
  private final boolean guarded;

  Kafka(Path folder, Cluster cluster) {
    this.folder = folder;
    this.jvms = new Jvms(folder);
    this.guarded = cluster.guarded();
    this.workers =
        IntStream.rangeClosed(1, cluster.workers())
            .mapToObj(number -> new Worker(jvms, folder, "worker" + number, bootstrap(), cluster))
            .toList();
  }

  void start(boolean exactlyOnce) throws IOException {
    Disk.unzip(Checkout.pluginZip(), folder.resolve("plugins"));
    Disk.write(
        folder.resolve("broker.properties"),
        """
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@127.0.0.1:%2$d
        listeners=%3$s://%1$s,CONTROLLER://127.0.0.1:%2$d
        controller.listener.names=CONTROLLER
        log.dirs=topics
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        transaction.state.log.num.partitions=1
        group.initial.rebalance.delay.ms=0
        """
                .formatted(bootstrap(), Ports.free(), guarded ? Logins.PROTOCOL : "PLAINTEXT")
            + (guarded ? Logins.ofBroker() : ""));
    jvms.run(
        "kafka.tools.StorageTool",
        "format",
        "-t",
        "cGdzbHVpY2UtaGFybmVzcw",
        "-c",
        "broker.properties");
    startBroker();
    for (Worker worker : workers) {
      worker.configure(exactlyOnce);
      worker.start();
    }
  }

  public String bootstrap() {
    return "127.0.0.1:" + brokerPort;
  }

  public List<Worker> workers() {
    return workers;
  }

  public Worker worker() {
    return workers.get(0);
  }

  public ConnectClient connect() {
    return worker().connect();
  }

  public Admin admin() {
    Map<String, Object> settings =
        new HashMap<>(guarded ? Logins.of(Logins.ADMINISTRATOR) : Map.of());
    settings.put("bootstrap.servers", bootstrap());
    return Admin.create(settings);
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

  public void startBroker() {
    jvms.spawn(BROKER, "kafka.Kafka", Cluster.SMALL_HEAP_MIB, List.of());
  }

  public ProcessHandle brokerProcess() {
    return jvms.process(BROKER);
  }

  /** The size of the logs of the topics whose names start so. */
  public long storedBytes(String topicStart) {
    try (Stream<Path> files = Files.walk(folder.resolve("topics"))) {
      return files
          .filter(file -> file.toString().endsWith(".log"))
          .filter(
              file -> file.toString().startsWith(folder.resolve("topics/" + topicStart).toString()))
          .mapToLong(file -> file.toFile().length())
          .sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The topics whose files hold the text, among those whose names start so. Compression would hide
   * it.
   */
  public List<String> holding(String text, String... topicStarts) {
    try (Stream<Path> files = Files.walk(folder.resolve("topics"))) {
      List<String> found = new ArrayList<>();
      for (Path file : files.filter(file -> file.toString().endsWith(".log")).toList()) {
        String partition = file.getName(file.getNameCount() - 2).toString();
        if (Stream.of(topicStarts).anyMatch(partition::startsWith)
            && Files.readString(file, ISO_8859_1).contains(text)) {
          found.add(partition);
        }
      }
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void killBroker() {
    jvms.kill(BROKER);
  }

  public void freezeBroker() {
    jvms.signal(BROKER, "STOP");
  }

  public void thawBroker() {
    jvms.signal(BROKER, "CONT");
  }

  /** Throws if the broker or a worker has ended by itself, as it does when its heap runs out. */
  public void checkAlive() {
    jvms.checkAlive();
  }

  /** The workers' logs outlive the stack's folder. */
  void stop() {
    jvms.killAll();
    workers.stream()
        .map(Worker::log)
        .filter(Files::exists)
        .forEach(
            log ->
                Disk.write(
                    Checkout.root().resolve("harness/target").resolve(log.getFileName()),
                    Disk.read(log)));
  }
}

package io.pgsluice.harness.stack;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.connect.Endpoint;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A distributed Connect worker with the plugin. */
public final class Worker {
  private static final String HASTE =
"""
offset.flush.interval.ms=1000
scheduled.rebalance.max.delay.ms=0
session.timeout.ms=6000
heartbeat.interval.ms=500
consumer.session.timeout.ms=6000
consumer.heartbeat.interval.ms=500
""";

  private final Jvms jvms;
  private final Path folder;
  private final String name;
  private final String bootstrap;
  private final Cluster cluster;
  private final ConnectClient connect =
      new ConnectClient(Endpoint.open(URI.create("http://127.0.0.1:" + Ports.free())));

  Worker(Jvms jvms, Path folder, String name, String bootstrap, Cluster cluster) {
    this.cluster = cluster;
    this.jvms = jvms;
    this.folder = folder;
    this.name = name;
    this.bootstrap = bootstrap;
  }

  /** Takes effect at the next {@link #start}. */
  public void configure(boolean exactlyOnce) {
    Disk.write(
        folder.resolve(name + ".properties"),
        """
        bootstrap.servers=%s
        listeners=%s
        exactly.once.source.support=%s
        group.id=connect
        plugin.path=plugins%s
        plugin.discovery=service_load
        config.providers=env,file
        config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider
        config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider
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
        %s
        """
            .formatted(
                bootstrap,
                connect.uri(),
                exactlyOnce ? "enabled" : "disabled",
                cluster.plugins().stream().map(path -> "," + path).collect(joining()),
                (cluster.hasty() ? HASTE : "") + (cluster.guarded() ? Logins.ofWorker() : "")));
  }

  public void start() {
    jvms.spawn(
        name,
        "org.apache.kafka.connect.cli.ConnectDistributed",
        cluster.heapMib(),
        cluster.javaOptions());
    await("the Connect worker")
        .atMost(Duration.ofMinutes(3))
        .failFast(jvms::checkAlive)
        .ignoreException(ConnectClient.Failure.class)
        .untilAsserted(connect::connectors);
  }

  public void kill() {
    jvms.kill(name);
  }

  public void freeze() {
    jvms.signal(name, "STOP");
  }

  public void thaw() {
    jvms.signal(name, "CONT");
  }

  public ConnectClient connect() {
    return connect;
  }

  public Path log() {
    return jvms.log(name);
  }

  public ProcessHandle process() {
    return jvms.process(name);
  }

  /** How many MiB of its heap were in use after each collection. */
  public List<Integer> heapHistory() {
    return jvms.heapHistory(name);
  }
}

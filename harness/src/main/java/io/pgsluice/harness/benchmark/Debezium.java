package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Cluster;
import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Postgres;
import io.pgsluice.harness.stack.Replication;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Debezium's Postgres source and JDBC sink, tuned for speed, with Avro records. */
final class Debezium implements Contender {
  private static final int HEAP_MIB = 2048;
  private static final String CONVERTER = "io.apicurio.registry.utils.converter.AvroConverter";

  private final SchemaRegistry registry = new SchemaRegistry();

  @Override
  public String name() {
    return "debezium";
  }

  @Override
  public Cluster cluster() {
    Path project = Checkout.root().resolve("harness/debezium");
    Path plugins = project.resolve("target/plugins");
    for (String side : List.of("source", "sink")) {
      Path folder = plugins.resolve(side);
      if (!Files.exists(folder)) {
        for (String profile : List.of(side, "avro")) {
          Command.run(
              project, List.of("mvn", "-q", "-B", "-P" + profile, "-DoutputDirectory=" + folder));
        }
        Disk.writeJar(
            folder.resolve("converter-service.jar"),
            "META-INF/services/org.apache.kafka.connect.storage.Converter",
            CONVERTER);
      }
    }
    return new Cluster(1, false, false, HEAP_MIB, List.of(plugins));
  }

  @Override
  public void start(Replication replication, Scenario scenario) {
    Postgres source = replication.sourceServer();
    Postgres target = replication.targetServer();
    configure(
        replication.sourceConfig(),
        """
        connector.class=io.debezium.connector.postgresql.PostgresConnector
        database.hostname=%s
        database.port=%d
        database.dbname=%s
        database.user=postgres
        database.password=%s
        plugin.name=pgoutput
        slot.name=%3$s
        topic.prefix=%3$s
        schema.name.adjustment.mode=avro
        tombstones.on.delete=false
        extended.headers.enabled=false
        statistics.metrics.enabled=false
        poll.interval.ms=10
        max.batch.size=8192
        max.queue.size=32768
        producer.override.batch.size=%d
        producer.override.linger.ms=%d
        producer.override.compression.type=lz4
        """
            .formatted(
                source.host(),
                source.port(),
                replication.name(),
                Postgres.PASSWORD,
                // The producer keeps a batch for each topic.
                scenario.manyTables() ? 32 << 10 : 512 << 10,
                scenario.equals(Latency.SCENARIO) ? 1 : 20));
    configure(
        replication.sinkConfig(),
        """
        connector.class=io.debezium.connector.jdbc.JdbcSinkConnector
        connection.url=jdbc:postgresql://%s:%d/%s
        connection.username=postgres
        connection.password=%s
        topics.regex=%3$s[.].*
        collection.name.format=${source.table}
        schema.evolution=basic
        quote.identifiers=true
        batch.size=5000
        dialect.postgres.unnest.insert.enabled=true
        insert.mode=%s
        primary.key.mode=%s
        delete.enabled=%b
        use.reduction.buffer=%7$b
        consumer.override.max.poll.records=5000
        consumer.override.max.partition.fetch.bytes=4194304
        consumer.override.metadata.max.age.ms=500
        """
            .formatted(
                target.host(),
                target.port(),
                replication.name(),
                Postgres.PASSWORD,
                scenario.keyed() ? "upsert" : "insert",
                scenario.keyed() ? "record_key" : "none",
                scenario.keyed()));
    replication.start();
  }

  private void configure(Map<String, String> config, String settings) {
    config.keySet().retainAll(Set.of("name"));
    settings.lines().map(line -> line.split("=", 2)).forEach(pair -> config.put(pair[0], pair[1]));
    for (String converter : List.of("key.converter", "value.converter")) {
      config.put(converter, CONVERTER);
      Map.of(
              "url",
              registry.url(),
              "auto-register",
              "true",
              "dereference-schema",
              "true",
              "check-period-ms",
              "3600000")
          .forEach((name, value) -> config.put(converter + ".apicurio.registry." + name, value));
    }
  }
}

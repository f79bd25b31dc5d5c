package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Cluster;
import io.pgsluice.harness.stack.DebeziumPlugins;
import io.pgsluice.harness.stack.Replication;
import java.util.List;
import java.util.Map;

/** Debezium's Postgres source and JDBC sink, tuned for speed, with Avro records. */
final class Debezium implements Contender {
  private static final int HEAP_MIB = 2048;

  private final SchemaRegistry registry = new SchemaRegistry();

  @Override
  public String name() {
    return "debezium";
  }

  @Override
  public Cluster cluster() {
    return new Cluster(1, false, false, HEAP_MIB, List.of(DebeziumPlugins.folder()));
  }

  @Override
  public void start(Replication replication, Scenario scenario) {
    configure(replication, scenario);
    replication.start();
  }

  void configure(Replication replication, Scenario scenario) {
    DebeziumPlugins.useAsSource(replication);
    replication.setSource(
        """
        schema.name.adjustment.mode=avro
        tombstones.on.delete=false
        extended.headers.enabled=false
        statistics.metrics.enabled=false
        max.batch.size=8192
        max.queue.size=32768
        producer.override.batch.size=%d
        producer.override.linger.ms=%d
        producer.override.compression.type=lz4
        """
            .formatted(
                // The producer keeps a batch for each topic.
                scenario.manyTables() ? 32 << 10 : 512 << 10,
                scenario.equals(Latency.SCENARIO) ? 1 : 20));
    DebeziumPlugins.useAsSink(replication, scenario.keyed());
    replication.setSink(
        """
        batch.size=5000
        header.converter=org.apache.kafka.connect.converters.ByteArrayConverter
        dialect.postgres.unnest.insert.enabled=true
        use.reduction.buffer=%b
        consumer.override.max.poll.records=5000
        consumer.override.max.partition.fetch.bytes=4194304
        """
            .formatted(scenario.keyed()));
    useAvro(replication.sourceConfig());
    useAvro(replication.sinkConfig());
  }

  void useAvro(Map<String, String> config) {
    for (String converter : List.of("key.converter", "value.converter")) {
      config.put(converter, DebeziumPlugins.AVRO_CONVERTER);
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

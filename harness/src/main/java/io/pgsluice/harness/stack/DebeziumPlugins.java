package io.pgsluice.harness.stack;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Debezium's Postgres source and JDBC sink, in place of either of ours. */
public final class DebeziumPlugins {
  public static final String AVRO_CONVERTER = "io.apicurio.registry.utils.converter.AvroConverter";

  private DebeziumPlugins() {}

  /** Maven fetches them the first time. */
  public static Path folder() {
    Path plugins = Fetched.project().resolve("target/plugins");
    for (String side : List.of("source", "sink")) {
      Path folder = plugins.resolve(side);
      Path last = folder.resolve("converter-service.jar");
      if (!Files.exists(last)) {
        Stream.of(side, "avro").forEach(profile -> Fetched.into(folder, profile));
        Disk.writeJar(
            last, "META-INF/services/org.apache.kafka.connect.storage.Converter", AVRO_CONVERTER);
      }
    }
    return plugins;
  }

  public static void useAsSource(Replication replication) {
    Postgres server = replication.sourceServer();
    replication.sourceConfig().keySet().retainAll(Set.of("name"));
    replication.setSource(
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
        poll.interval.ms=10
        """
            .formatted(server.host(), server.port(), replication.name(), Postgres.PASSWORD));
  }

  public static void useAsSink(Replication replication, boolean keyed) {
    Postgres server = replication.targetServer();
    replication.sinkConfig().keySet().retainAll(Set.of("name"));
    replication.setSink(
        """
        connector.class=io.debezium.connector.jdbc.JdbcSinkConnector
        connection.url=jdbc:postgresql://%s:%d/%s
        connection.username=postgres
        connection.password=%s
        topics.regex=%3$s[.]public[.].*
        collection.name.format=${source.table}
        schema.evolution=basic
        quote.identifiers=true
        insert.mode=%s
        primary.key.mode=%s
        delete.enabled=%b
        consumer.override.metadata.max.age.ms=500
        """
            .formatted(
                server.host(),
                server.port(),
                replication.name(),
                Postgres.PASSWORD,
                keyed ? "upsert" : "insert",
                keyed ? "record_key" : "none",
                keyed));
  }
}

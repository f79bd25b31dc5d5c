package io.pgsluice.harness.trial;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.catalog.Catalog;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Keeps each keyed table's rows from its row topic alone, as the docs tell a consumer to. */
final class PlainConsumer implements AutoCloseable {
  private final KafkaConsumer<String, String> consumer;
  private final String prefix;
  private final Map<String, Map<String, JsonNode>> rows = new HashMap<>();

  PlainConsumer(String bootstrap, String prefix) {
    this.prefix = prefix;
    consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                bootstrap,
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                "10",
                "max.poll.records",
                "100000"),
            new StringDeserializer(),
            new StringDeserializer());
  }

  /** The keyed tables whose rows are not the source's. */
  List<TableName> differences(Session source) {
    catchUp();
    return Catalog.describe(source, Catalog.Listed::replicable).stream()
        .filter(table -> !table.root().key().isEmpty())
        .filter(
            table -> {
              Collection<JsonNode> kept =
                  rows.getOrDefault(prefix + "." + table.name(), Map.of()).values();
              return !source.test(
                  "with kept as (select * from jsonb_array_elements(?::jsonb)), own as (select"
                      + " to_jsonb(t) from "
                      + Sql.name(table.name())
                      + " t) select not exists ((table kept except all table own) union all (table"
                      + " own except all table kept))",
                  Json.write(kept));
            })
        .map(CatalogTable::name)
        .toList();
  }

  private void catchUp() {
    List<TopicPartition> partitions =
        consumer.listTopics().keySet().stream()
            .filter(topic -> topic.startsWith(prefix + ".") && !topic.equals(prefix + ".control"))
            .map(topic -> new TopicPartition(topic, 0))
            .toList();
    consumer.assign(partitions);
    Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
    while (ends.entrySet().stream()
        .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
      consumer.poll(Duration.ofMillis(100)).forEach(this::take);
    }
  }

  private void take(ConsumerRecord<String, String> record) {
    Map<String, JsonNode> table = rows.computeIfAbsent(record.topic(), topic -> new HashMap<>());
    JsonNode value = record.value() == null ? null : Json.read(record.value(), JsonNode.class);
    if (value != null && value.path("op").asText().equals("t")) {
      table.clear();
    } else if (value == null || value.path("op").asText().equals("d")) {
      table.remove(record.key());
    } else {
      table.put(record.key(), value.path("after"));
    }
  }

  @Override
  public void close() {
    consumer.close();
  }
}

package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.model.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Reads a topic as a plain consumer would. */
final class Topic {
  private Topic() {}

  static List<ConsumerRecord<String, String>> read(String topic) {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            TestStack.STACK.kafka().bootstrap(),
            "allow.auto.create.topics",
            "false",
            "fetch.max.wait.ms",
            "10");
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      List<ConsumerRecord<String, String>> records = new ArrayList<>();
      while (partitions.stream()
          .anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
      return records;
    }
  }

  /** The values, tombstones aside. */
  static List<JsonNode> values(String topic) {
    return read(topic).stream()
        .filter(record -> record.value() != null)
        .map(record -> Json.read(record.value(), JsonNode.class))
        .toList();
  }

  static void write(String topic, String value) {
    write(Stream.of(new ProducerRecord<>(topic, 0, null, value)));
  }

  /** Takes a line for each record: its key, {@code |} and its value. An empty part is null. */
  static void writeLines(String topic, String lines) {
    write(
        lines
            .lines()
            .map(line -> line.split("\\|", 2))
            .map(
                parts ->
                    new ProducerRecord<>(
                        topic,
                        parts[0].isEmpty() ? null : parts[0],
                        parts[1].isEmpty() ? null : parts[1])));
  }

  private static void write(Stream<ProducerRecord<String, String>> records) {
    Map<String, Object> config = Map.of("bootstrap.servers", TestStack.STACK.kafka().bootstrap());
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      records
          .map(producer::send)
          .toList()
          .forEach(sent -> assertThat(sent).succeedsWithin(Duration.ofSeconds(30)));
    }
  }
}

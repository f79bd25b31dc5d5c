package io.pgsluice.example;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Reads a pipeline's JSON row records as whole source transactions, each once and in commit order.
 * It holds a batch in memory, and starts from the oldest records each time.
 */
public final class Transactions implements AutoCloseable {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  private static final Duration POLL = Duration.ofMillis(100);

  private final KafkaConsumer<String, String> control;
  private final KafkaConsumer<String, String> rows;
  private final Set<TopicPartition> partitions = new HashSet<>();

  /** By run and batch, and then by sequence, which drops what a producer sent twice. */
  private final Map<String, SortedMap<Long, JsonNode>> batches = new HashMap<>();

  private final Map<String, Long> lastBatchOfRun = new HashMap<>();
  private String history = "";
  private long delivered;

  public Transactions(String bootstrapServers, String prefix) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            bootstrapServers,
            "auto.offset.reset",
            "earliest",
            "isolation.level",
            "read_committed",
            "allow.auto.create.topics",
            false,
            "fetch.max.wait.ms",
            20);
    control = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    rows = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    control.assign(List.of(new TopicPartition(prefix + ".control", 0)));
  }

  /**
   * Takes the bootstrap servers and the topic prefix, and prints a JSON array for each transaction.
   */
  public static void main(String[] arguments) {
    try (Transactions transactions = new Transactions(arguments[0], arguments[1])) {
      while (!System.out.checkError()) {
        transactions.poll(System.out::println);
      }
    }
  }

  /** The rows of a table read belong to no transaction, and each comes on its own. */
  public void poll(Consumer<List<JsonNode>> out) {
    for (ConsumerRecord<String, String> record : control.poll(POLL)) {
      JsonNode value = parse(Objects.requireNonNullElse(record.value(), "{}"));
      if (value.path("kind").asText().equals("barrier")) {
        take(parse(value.path("body").asText()), out);
      }
    }
  }

  @Override
  public void close() {
    control.close();
    rows.close();
  }

  private void take(JsonNode barrier, Consumer<List<JsonNode>> out) {
    String run = barrier.at("/batch/run").asText();
    long number = barrier.at("/batch/number").asLong();
    if (number <= lastBatchOfRun.getOrDefault(run, -1L)) {
      return;
    }
    lastBatchOfRun.put(run, number);
    if (!history.equals(barrier.path("history").asText())) {
      history = barrier.path("history").asText();
      delivered = 0;
    }
    fetch(barrier.path("spans"));
    SortedMap<Long, JsonNode> batch =
        Objects.requireNonNullElse(batches.remove(run + ":" + number), new TreeMap<>());
    if (batch.size() < barrier.findValues("records").stream().mapToLong(JsonNode::asLong).sum()) {
      throw new IllegalStateException(
          "Retention or compaction has removed records of batch " + run + ":" + number);
    }
    Map<String, List<JsonNode>> transactions = new LinkedHashMap<>();
    batch.forEach(
        (sequence, change) -> {
          boolean read = !change.path("source").hasNonNull("txId");
          long commit = change.at("/source/lsn").asLong();
          // A source that has restarted sends some transactions again.
          if (read || commit >= delivered) {
            transactions
                .computeIfAbsent(
                    read ? "read " + sequence : "commit " + commit, first -> new ArrayList<>())
                .add(change);
          }
        });
    transactions.values().forEach(out);
    String[] end = barrier.path("to").asText().split("/", 2);
    delivered =
        Math.max(delivered, (Long.parseLong(end[0], 16) << 32) | Long.parseLong(end[1], 16));
  }

  /** Reads each partition that the barrier names, up to the batch's last offset there. */
  private void fetch(JsonNode spans) {
    Map<TopicPartition, Long> ends = new HashMap<>();
    spans.forEach(
        span ->
            ends.merge(
                new TopicPartition(span.path("topic").asText(), span.path("partition").asInt()),
                span.path("lastOffset").asLong(),
                Math::max));
    if (partitions.addAll(ends.keySet())) {
      rows.assign(partitions);
    }
    while (!ends.isEmpty()) {
      ends.entrySet().removeIf(end -> rows.position(end.getKey()) > end.getValue());
      if (!ends.isEmpty()) {
        rows.pause(rows.assignment());
        rows.resume(ends.keySet());
        rows.poll(POLL).forEach(this::keep);
      }
    }
  }

  private void keep(ConsumerRecord<String, String> record) {
    if (record.value() != null) {
      JsonNode change = parse(record.value());
      // The version, the definition, the run, the batch and the sequence.
      String[] stamp = change.path("sluice").asText().split(":", -1);
      batches
          .computeIfAbsent(stamp[2] + ":" + stamp[3], first -> new TreeMap<>())
          .put(Long.valueOf(stamp[4]), change);
    }
  }

  private static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("This example reads the JSON of examples/warehouse");
    }
  }
}

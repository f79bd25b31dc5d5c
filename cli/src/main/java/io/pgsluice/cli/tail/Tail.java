package io.pgsluice.cli.tail;

import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.config.Spelling;
import io.pgsluice.config.TablePattern;
import io.pgsluice.model.Change;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableName;
import io.pgsluice.wire.ControlRecords;
import io.pgsluice.wire.RowDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Prints a pipeline's changes. It joins no consumer group, so it leaves nothing on the broker. */
public final class Tail {
  /**
   * Which changes.
   *
   * @param streams all, if there are none
   * @param follows whether it goes on past the records that are there
   */
  public record Extent(
      List<TablePattern> streams, boolean fromBeginning, boolean follows, long limit) {}

  private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final String prefix;
  private final Extent extent;
  private final Terminal terminal;
  private final Map<TopicPartition, Changes> partitions = new HashMap<>();
  private final Set<String> expired = new HashSet<>();
  private long printed;

  public Tail(String prefix, Extent extent, Terminal terminal) {
    this.prefix = prefix;
    this.extent = extent;
    this.terminal = terminal;
  }

  public void run(Properties given) {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "isolation.level",
            "read_committed",
            "default.api.timeout.ms",
            "15000",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            "100"));
    settings.putAll(given);
    settings.remove("group.id");
    settings.putAll(Map.of("enable.auto.commit", "false", "allow.auto.create.topics", "false"));
    try (KafkaConsumer<byte[], byte[]> rows = consumer(settings);
        KafkaConsumer<byte[], byte[]> control = consumer(settings)) {
      follow(rows, new Announced(control, prefix));
    } catch (KafkaException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw Refusal.unanswered(
          "Cannot read from Kafka at "
              + settings.get("bootstrap.servers")
              + ": "
              + cause.getMessage()
              + ". Check --bootstrap-server and --consumer-config");
    }
  }

  private void follow(KafkaConsumer<byte[], byte[]> rows, Announced announced) {
    if (!assign(rows, announced)) {
      throw Refusal.found(
          "This cluster has no topic "
              + ControlRecords.topic(prefix)
              + ". Check --bootstrap-server, and that the pipeline has started");
    }
    List<TableName> known =
        partitions.keySet().stream()
            .map(partition -> partition.topic().substring(prefix.length() + 1).split("\\.", 2))
            .map(parts -> new TableName(parts[0], parts[1]))
            .distinct()
            .toList();
    extent.streams().stream()
        .filter(pattern -> known.stream().noneMatch(pattern::matches))
        .forEach(
            pattern ->
                terminal.tell(
                    "No topic is named after "
                        + pattern
                        + "."
                        + Spelling.suggestion(
                            pattern.qualified(),
                            known.stream().map(TableName::toString).toList())));
    Map<TopicPartition, Long> ends = rows.endOffsets(partitions.keySet());
    if (!extent.fromBeginning()) {
      ends.forEach(rows::seek);
      terminal.tell("Following " + prefix + " from now");
    }
    long looked = System.nanoTime();
    // A closed pipe shows only as an error of the writer.
    while (printed < extent.limit()
        && !terminal.out().checkError()
        && (extent.follows()
            || ends.entrySet().stream()
                .anyMatch(end -> rows.position(end.getKey()) < end.getValue()))) {
      for (ConsumerRecord<byte[], byte[]> record : rows.poll(Duration.ofMillis(200))) {
        Optional.ofNullable(partitions.get(new TopicPartition(record.topic(), record.partition())))
            .ifPresent(changes -> changes.of(record.value()).forEach(this::print));
      }
      if (System.nanoTime() - looked > LOOK_NANOS) {
        assign(rows, announced);
        looked = System.nanoTime();
      }
    }
  }

  /**
   * New partitions are read from their start. Returns whether the pipeline has its control topic.
   */
  private boolean assign(KafkaConsumer<byte[], byte[]> rows, Announced announced) {
    Map<String, List<PartitionInfo>> topics = rows.listTopics();
    Pattern ours =
        Pattern.compile(Pattern.quote(prefix) + "\\.(?!pgsluice\\.objects$)[^.]+\\.[^.]+");
    topics.values().stream()
        .flatMap(List::stream)
        .filter(partition -> ours.matcher(partition.topic()).matches())
        .forEach(
            partition ->
                partitions.computeIfAbsent(
                    new TopicPartition(partition.topic(), partition.partition()),
                    first -> new Changes(id -> decoder(announced, id, first))));
    // A consumer needs some partition, and a pipeline may have no rows yet.
    TopicPartition control = new TopicPartition(ControlRecords.topic(prefix), 0);
    rows.assign(Stream.concat(partitions.keySet().stream(), Stream.of(control)).toList());
    rows.pause(List.of(control));
    return topics.containsKey(control.topic());
  }

  private Optional<RowDecoder> decoder(Announced announced, String id, TopicPartition partition) {
    Optional<RowDecoder> decoder = announced.decoder(id);
    if (decoder.isEmpty() && expired.add(id)) {
      terminal.tell(
          "Passing over records of "
              + partition.topic()
              + ", whose definition is no longer on the control topic");
    }
    return decoder.filter(
        found ->
            extent.streams().isEmpty()
                || extent.streams().stream()
                    .anyMatch(pattern -> pattern.matches(found.definition().table())));
  }

  private void print(Change change) {
    if (printed++ < extent.limit()) {
      terminal.out().println(Json.write(Line.of(change)));
    }
  }

  private static KafkaConsumer<byte[], byte[]> consumer(Properties settings) {
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }
}

package io.pgsluice.sink.stage;

import io.pgsluice.control.Span;
import java.util.Collection;

/** A Kafka partition. */
public record Partition(String topic, int number) {
  public static Partition of(Span span) {
    return new Partition(span.topic(), span.partition());
  }

  /** The start of an error about one of its records. */
  public String cannotTake(long offset) {
    return "Cannot take the record at offset " + offset + " of " + topic + "-" + number;
  }

  static String[] topics(Collection<Partition> partitions) {
    return partitions.stream().map(Partition::topic).toArray(String[]::new);
  }

  static int[] numbers(Collection<Partition> partitions) {
    return partitions.stream().mapToInt(Partition::number).toArray();
  }
}

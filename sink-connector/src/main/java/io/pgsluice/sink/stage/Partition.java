package io.pgsluice.sink.stage;

/** A Kafka partition. */
public record Partition(String topic, int number) {}

package io.pgsluice.source.emit;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Records that wait for Connect, each topic's in order. They leave a topic at a time, since the
 * producer has buffers for only a few: with many topics mixed, each of its batches would hold one
 * record.
 */
final class TopicQueues {
  private final Map<String, Deque<Outgoing>> queues = new LinkedHashMap<>();

  void add(Outgoing record) {
    queues.computeIfAbsent(record.topic(), topic -> new ArrayDeque<>()).add(record);
  }

  boolean isEmpty() {
    return queues.isEmpty();
  }

  /** Starts with the topic that has waited longest. One that is not emptied goes to the back. */
  void take(int most, Consumer<Outgoing> out) {
    int left = most;
    while (left > 0 && !queues.isEmpty()) {
      String topic = queues.keySet().iterator().next();
      Deque<Outgoing> queue = requireNonNull(queues.remove(topic));
      for (; left > 0 && !queue.isEmpty(); left--) {
        out.accept(queue.remove());
      }
      if (!queue.isEmpty()) {
        queues.put(topic, queue);
      }
    }
  }
}

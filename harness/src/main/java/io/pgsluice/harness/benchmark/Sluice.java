package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Replication;
import java.util.Map;

/** A shipped example, with some more settings for its sink. */
record Sluice(String name, String example, Map<String, String> sink) implements Contender {
  Sluice withoutInterval() {
    return new Sluice(name + ", commit.interval=0", example, Map.of("commit.interval", "0"));
  }

  @Override
  public void start(Replication replication, Scenario scenario) {
    replication.useExample(example);
    replication.sinkConfig().putAll(sink);
    replication.start();
  }
}

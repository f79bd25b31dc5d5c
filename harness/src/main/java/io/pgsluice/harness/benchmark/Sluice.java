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
    if (example.equals("mirror") && scenario.tables().contains("table items")) {
      // A superuser's tables would be written in a quicker way than an application's.
      replication
          .source()
          .execute(
              "create role %1$s; alter table items owner to %1$s".formatted(replication.name()));
    }
    replication.start();
  }
}

package io.pgsluice.harness.trial;

import io.pgsluice.harness.stack.Kafka;
import io.pgsluice.harness.stack.LocalPostgres;
import io.pgsluice.harness.stack.Relay;
import io.pgsluice.harness.stack.Worker;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** What the chaos run does to its stack. Each fault is over when its method returns. */
record Faults(Kafka kafka, Side source, Side target, Random random, Runnable awaitFlow) {
  /** A server, and the path by which the connector reaches it. */
  record Side(String name, LocalPostgres server, Relay relay) {}

  Map<String, Runnable> all() {
    Map<String, Runnable> faults = new LinkedHashMap<>();
    for (Worker worker : kafka.workers()) {
      String name = "worker " + (kafka.workers().indexOf(worker) + 1);
      faults.put(
          "kill " + name,
          () -> {
            worker.kill();
            worker.start();
          });
      faults.put("freeze " + name, () -> freeze(worker));
    }
    faults.put(
        "kill the broker",
        () -> {
          kafka.killBroker();
          kafka.startBroker();
        });
    for (Side side : List.of(source, target)) {
      faults.put(
          "crash the " + side.name(),
          () -> {
            side.server().crash();
            side.server().start();
          });
      faults.put("terminate backends of the " + side.name(), () -> terminate(side));
      faults.put("cut connections to the " + side.name(), side.relay()::cut);
      faults.put("hang connections to the " + side.name(), side.relay()::hang);
    }
    return faults;
  }

  /** It wakes as a zombie, once the other worker has taken its tasks over. */
  private void freeze(Worker worker) {
    worker.freeze();
    try {
      awaitFlow.run();
    } finally {
      worker.thaw();
    }
  }

  /** One in the middle of its work if there is one, and maybe more. */
  private void terminate(Side side) {
    side.server()
        .address()
        .execute(
            "postgres",
            "select pg_terminate_backend(pid) from (select pid from pg_stat_activity where"
                + " application_name ~ '^(connector|pgsluice )' order by state = 'idle', random()"
                + " limit "
                + (1 + random.nextInt(4))
                + ") chosen");
  }
}

package io.pgsluice.harness.trial;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.harness.stack.LocalPostgres;
import io.pgsluice.harness.stack.Relay;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.harness.stack.Workload;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** What {@code bin/pgsluice chaos} runs: faults of every kind, on two workers, under load. */
public final class Chaos {
  private static final int ACCOUNTS = 100_000;
  private static final Duration RECOVERY = Duration.ofMinutes(5);

  private final Stack stack;
  private final Faults faults;
  private final Replication bank;
  private final long seed;
  private final boolean exactlyOnce;
  private int duringRead;

  private Chaos(boolean exactlyOnce, boolean packed, long seed) {
    this.seed = seed;
    this.exactlyOnce = exactlyOnce;
    stack = Stack.start(2, exactlyOnce);
    Faults.Side source = side("source", stack.newServer("logical"));
    Faults.Side target = side("target", stack.newServer("replica"));
    faults = new Faults(stack.kafka(), source, target, new Random(seed), this::awaitFlow);
    bank =
        new Replication(
            stack.kafka(), source.server().address(), target.server().address(), "bank");
    bank.useExample(packed ? "packed" : "warehouse");
    bank.sourceConfig().putAll(connection(source));
    bank.sinkConfig().putAll(connection(target));
    // A slow first read, so that faults meet it.
    bank.sourceConfig()
        .putAll(
            Map.of(
                "chunk.rows",
                "40",
                "max.connections",
                "2",
                "topic.creation.default.partitions",
                "6"));
    bank.sinkConfig().put("tasks.max", "3");
  }

  public static void main(String[] arguments) {
    Options options =
        new Options(arguments, "chaos [--faults N] [--seed N] [--exactly-once] [--packed]");
    int count = (int) options.number("--faults", 100);
    long seed = options.number("--seed", System.currentTimeMillis() % 100_000);
    boolean exactlyOnce = options.flag("--exactly-once");
    boolean packed = options.flag("--packed");
    options.refuseOthers();
    System.out.printf(
        "%d faults from --seed %d, with exactly-once source mode %s%n",
        count, seed, exactlyOnce ? "on" : "off");
    Verdict.exitWith(() -> new Chaos(exactlyOnce, packed, seed).run(count));
  }

  private boolean run(int count) {
    Bank first = new Bank(ACCOUNTS, seed);
    Bank second = new Bank(ACCOUNTS, seed + 1);
    bank.source().execute(first.schemaAndRows());
    try (Auditor auditor = new Auditor(bank.newTargetSession())) {
      long transactions;
      try (Workload one = new Workload(bank.newSourceSession(), () -> first.transaction(0.005));
          Workload two = new Workload(bank.newSourceSession(), () -> second.transaction(0.005))) {
        bank.start();
        awaitFlow();
        inject(count, auditor);
        transactions = one.transactions() + two.transactions();
      }
      awaitFlow();
      bank.patience(RECOVERY).awaitEqual();
      long reads = auditor.reads();
      bank.eventually(() -> Verdict.require(auditor.reads() > reads, "The auditor reads nothing"));
      System.out.printf(
          "%d faults, %d of them during the first read, in %,d transactions. Every row is equal,"
              + " and no task failed. Unbalanced reads: %d of %,d.%n",
          count, duringRead, transactions, auditor.unbalanced(), auditor.reads());
      return auditor.unbalanced() == 0;
    }
  }

  /**
   * Every kind once before any comes again. One in three follows the last before it is recovered
   * from.
   */
  private void inject(int count, Auditor auditor) {
    List<Map.Entry<String, Runnable>> deck = new ArrayList<>(faults.all().entrySet());
    for (int number = 0; number < count; number++) {
      if (number % deck.size() == 0) {
        Collections.shuffle(deck, faults.random());
      }
      Map.Entry<String, Runnable> fault = deck.get(number % deck.size());
      if (number == count / 5 + 1) {
        bank.patience(RECOVERY)
            .eventually(() -> Verdict.require(auditor.reads() > 0, "The first read never ends"));
      }
      boolean reading = auditor.reads() == 0;
      duringRead += reading ? 1 : 0;
      System.out.printf(
          "%tT %3d %s%s%n",
          LocalTime.now(ZoneOffset.UTC),
          number + 1,
          fault.getKey(),
          reading ? ", during the first read" : "");
      fault.getValue().run();
      if (exactlyOnce) {
        awaitSettledCluster();
      }
      if (faults.random().nextInt(3) > 0) {
        awaitFlow();
      }
      // A zombie's status may show for a moment. Nothing here restarts a task that has failed.
      await().atMost(Duration.ofMinutes(1)).untilAsserted(bank::checkRunning);
    }
  }

  /**
   * In exactly-once mode Connect itself fails a task that starts while the leader is frozen or
   * dead.
   */
  private void awaitSettledCluster() {
    ConnectClient connect = stack.kafka().connect();
    await("both workers to run tasks")
        .atMost(RECOVERY)
        .ignoreException(ConnectClient.Failure.class)
        .during(Duration.ofSeconds(2))
        .until(
            () -> {
              List<JsonNode> statuses =
                  List.of(
                      connect.statusJson(bank.sourceName()), connect.statusJson(bank.sinkName()));
              return statuses.stream()
                      .flatMap(status -> status.findValuesAsText("state").stream())
                      .allMatch("RUNNING"::equals)
                  && statuses.stream()
                          .flatMap(
                              status -> status.path("tasks").findValuesAsText("worker_id").stream())
                          .distinct()
                          .count()
                      == 2;
            });
  }

  /** Waits until something that commits from now on has been through an epoch. */
  private void awaitFlow() {
    long now = System.currentTimeMillis();
    await("changes to flow again")
        .atMost(RECOVERY)
        .pollInSameThread()
        .failFast(stack.kafka()::checkAlive)
        .ignoreException(SluiceException.class)
        .until(
            () ->
                bank.target()
                    .test(
                        "select as_of > to_timestamp(? / 1000.0) from pgsluice._sluice_fence",
                        now));
  }

  private static Faults.Side side(String name, LocalPostgres server) {
    return new Faults.Side(name, server, new Relay(server.address()));
  }

  private static Map<String, String> connection(Faults.Side side) {
    return Map.of(
        "dsn",
        side.relay().address().dsn("bank") + "?application_name=connector",
        "network.timeout",
        "6s");
  }
}

package io.pgsluice.harness.demo;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.pgsluice.harness.stack.Cluster;
import io.pgsluice.harness.stack.Exporter;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.harness.stack.Workload;
import java.time.Duration;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** What {@code bin/pgsluice demo} runs. */
public final class Demo {
  private static final long STREAMED_TRANSACTIONS = 2000;

  private static final boolean TERMINAL = Boolean.getBoolean("pgsluice.terminal");

  private Demo() {}

  public static void main(String[] arguments) {
    System.out.println("Starting two Postgres servers, a Kafka broker and a Connect worker...");
    Exporter exporter = new Exporter();
    Stack stack = Stack.start(Cluster.small().withOptions(exporter.javaOption()));
    Replication shop = new Replication(stack, "shop");
    System.out.println("Filling the shop...");
    shop.source().execute(Shop.SCHEMA_AND_ROWS);
    System.out.println(
        "Posting examples/warehouse/source.json and sink.json, while customers keep ordering...\n");
    replicateUnderWrites(shop);
    System.out.println("\nWrites have stopped. Comparing every row...");
    shop.awaitEqual();
    System.out.printf(
        """
        Source and target are equal.

        Look around:
          source  psql %s
          target  psql %s -c 'table pgsluice._sluice_tables'
          REST    curl %s/connectors/%s/status
          topic   %s
          metrics curl %s

        """,
        stack.source().dsn("shop"),
        stack.target().dsn("shop"),
        stack.kafka().connect().uri(),
        shop.sinkName(),
        stack.kafka().consumerCommand("shop.public.orders"),
        exporter.uri());
    if (!TERMINAL) {
      System.out.println(
          "This is no terminal, so the stack stops now. In one it stays up until you press Enter.");
    } else {
      requireNonNull(System.console())
          .readLine("Press Enter or Ctrl-C to stop and remove everything. ");
    }
    System.exit(0);
  }

  private static void replicateUnderWrites(Replication shop) {
    Random random = new Random(1);
    try (Workload orders =
        new Workload(
            shop.newSourceSession(), () -> Shop.transaction(random) + "; select pg_sleep(0.002)")) {
      shop.start();
      ProgressDisplay display = new ProgressDisplay(shop.target(), TERMINAL);
      follow(shop, () -> display.show(orders.transactions()));
      long enough = orders.transactions() + STREAMED_TRANSACTIONS;
      follow(shop, () -> display.show(orders.transactions()) && orders.transactions() >= enough);
    }
  }

  private static void follow(Replication shop, BooleanSupplier done) {
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(250))
        .failFast(shop::checkRunning)
        .until(done::getAsBoolean);
  }
}

package io.pgsluice.harness.trial;

import io.pgsluice.harness.stack.Comparison;
import io.pgsluice.harness.stack.LocalPostgres;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.harness.stack.Workload;
import io.pgsluice.model.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;

/** What {@code bin/pgsluice bounded} runs: work far larger than the worker's heap of 512 MiB. */
public final class Bounded {
  private static final String ORDERS =
      "create table orders (id bigint primary key, customer int, total numeric(12,2), placed"
          + " timestamptz, note text);";
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  private final Stack stack = Stack.start();
  private final LocalPostgres target = stack.newServer("replica");

  private Bounded() {}

  public static void main(String[] arguments) {
    new Options(arguments, "bounded").refuseOthers();
    Verdict.exitWith(() -> new Bounded().run());
  }

  private boolean run() {
    trial("value", "A 10 MiB value, read and streamed", this::largeValue);
    trial(
        "transaction",
        "One transaction of 5 million rows",
        replication -> {
          replication.source().execute(ORDERS);
          replication.start();
          replication.awaitEqual();
          replication.source().execute(orders(5_000_000));
        });
    trial(
        "large",
        "A table of 10 million rows",
        replication -> {
          replication.source().execute(ORDERS + orders(10_000_000));
          replication.start();
        });
    trial("outage", "A target that is down for 5 minutes under load", this::outage);
    return true;
  }

  private void largeValue(Replication replication) {
    String value =
        "(select string_agg(md5(random()::text), '') from generate_series(1, 10 * 32768))";
    replication
        .source()
        .execute(
            "create table files (id int primary key, n int, body text); insert into files values"
                + " (1, 0, "
                + value
                + ")");
    replication.start();
    replication.awaitEqual();
    replication
        .source()
        .execute(
            "insert into files select g, 0, "
                + value
                + " from generate_series(2, 10) g; update files set n = 1");
  }

  private void outage(Replication replication) {
    Bank bank = new Bank(50_000, 1);
    replication.source().execute(bank.schemaAndRows());
    replication.start();
    replication.awaitEqual();
    try (Workload writes =
        new Workload(replication.newSourceSession(), () -> bank.transaction(0))) {
      target.crash();
      replication.keepsRunningFor(Duration.ofMinutes(5));
      target.start();
      System.out.printf("  %,d transactions committed meanwhile%n", writes.transactions());
    }
  }

  private static String orders(int count) {
    return "insert into orders select g, g % 9973, g % 100000 / 100.0, now() - g * interval '1 ms',"
        + " md5(g::text) from generate_series(1, "
        + count
        + ") g";
  }

  private void trial(String name, String title, Consumer<Replication> work) {
    System.out.println(title);
    Instant started = Instant.now();
    try (Replication replication =
        new Replication(stack.kafka(), stack.source(), target.address(), name).patience(PATIENCE)) {
      work.accept(replication);
      replication
          .source()
          .execute("create table done (id int primary key); insert into done values (1)");
      // Whole: the sign comes after all that was written before it, except for reads.
      replication.eventually(
          () ->
              Verdict.require(
                  replication
                      .target()
                      .test(
                          "select bool_and(state = 'streaming') and exists (table done) from"
                              + " pgsluice._sluice_tables"),
                  "Not all tables are streaming"));
      Map<TableName, String> differences =
          new Comparison(replication.source(), replication.target()).differences();
      Verdict.require(differences.isEmpty(), "Tables differ: " + differences);
    }
    System.out.printf(
        "  every row is equal after %d s%n", Duration.between(started, Instant.now()).toSeconds());
  }
}

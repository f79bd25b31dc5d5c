package io.pgsluice.harness.stack;

import io.pgsluice.postgres.Session;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Writes to a database on a thread of its own until it is stopped. */
public final class Workload implements AutoCloseable {
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final AtomicLong transactions = new AtomicLong();
  private final CompletableFuture<Void> running;

  /** Takes over the session. Each text that {@code next} gives is one transaction. */
  public Workload(Session session, Supplier<String> next) {
    running =
        CompletableFuture.runAsync(
            () -> {
              try (session) {
                while (!stopped.get()) {
                  session.execute(next.get());
                  transactions.incrementAndGet();
                }
              }
            },
            job -> new Thread(job, "workload").start());
  }

  /** How many have committed. Throws if one has failed. */
  public long transactions() {
    running.getNow(null);
    return transactions.get();
  }

  @Override
  public void close() {
    stopped.set(true);
    running.join();
  }
}

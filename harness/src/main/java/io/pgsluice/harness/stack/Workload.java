package io.pgsluice.harness.stack;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Repeats something on a database, on a thread of its own and through any outage, until it is
 * stopped.
 */
public final class Workload implements AutoCloseable {
  private static final long OUTAGE_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final AtomicBoolean stopped = new AtomicBoolean();
  private final AtomicLong transactions = new AtomicLong();
  private final CompletableFuture<Void> running;

  /** Each text that {@code next} gives is one transaction. */
  public Workload(SessionHolder database, Supplier<String> next) {
    this(database, session -> session.execute(next.get()));
  }

  /** Takes over the holder. */
  public Workload(SessionHolder database, Consumer<Session> transaction) {
    running =
        CompletableFuture.runAsync(
            () -> repeat(database, transaction), job -> new Thread(job, "workload").start());
  }

  /** How many have committed. Throws if one has failed for good. */
  public long transactions() {
    running.getNow(null);
    return transactions.get();
  }

  @Override
  public void close() {
    stopped.set(true);
    running.join();
  }

  private void repeat(SessionHolder database, Consumer<Session> transaction) {
    try (database) {
      while (!stopped.get()) {
        try {
          transaction.accept(database.get());
          transactions.incrementAndGet();
        } catch (SluiceException e) {
          if (!e.retriable()) {
            throw e;
          }
          LockSupport.parkNanos(OUTAGE_PAUSE_NANOS);
        }
      }
    }
  }
}

package io.pgsluice.harness.trial;

import io.pgsluice.harness.stack.Workload;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import java.util.concurrent.atomic.AtomicLong;

/** Whole: reads the target's books over and over, from the moment that it has both tables. */
public final class Auditor implements AutoCloseable {
  private final AtomicLong reads = new AtomicLong();
  private final AtomicLong unbalanced = new AtomicLong();
  private final Workload reader;

  public Auditor(SessionHolder target) {
    reader = new Workload(target, this::audit);
  }

  public long reads() {
    reader.transactions();
    return reads.get();
  }

  public long unbalanced() {
    return unbalanced.get();
  }

  @Override
  public void close() {
    reader.close();
  }

  private void audit(Session target) {
    if (target.test(
        "select to_regclass('accounts') is not null and to_regclass('entries') is not null from"
            + " pg_sleep(0.2)")) {
      unbalanced.addAndGet(target.text(Bank.IMBALANCE).equals("0") ? 0 : 1);
      reads.incrementAndGet();
    }
  }
}

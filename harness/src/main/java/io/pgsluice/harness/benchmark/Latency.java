package io.pgsluice.harness.benchmark;

import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.trial.Verdict;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The time from an insert at the source to its commit on the target, under a steady load. */
final class Latency {
  static final int TRANSACTIONS_A_SECOND = 500;
  static final Scenario SCENARIO =
      new Scenario(
          "latency",
          true,
          false,
          "create table pings (id int primary key, sent_at timestamptz);",
          "insert into pings values (-1, now())",
          1,
          "",
          "",
          0);

  private static final int WARM_UP = 5 * TRANSACTIONS_A_SECOND;
  private static final int MEASURED = 20 * TRANSACTIONS_A_SECOND;

  private Latency() {}

  /** Takes a replication of {@link #SCENARIO} that is streaming. */
  static String measure(Replication replication) {
    long started = System.nanoTime();
    for (int id = 0; id < WARM_UP + MEASURED; id++) {
      LockSupport.parkNanos(
          started + TimeUnit.SECONDS.toNanos(id) / TRANSACTIONS_A_SECOND - System.nanoTime());
      replication.source().update("insert into pings values (?, clock_timestamp())", id);
    }
    long rate = TimeUnit.SECONDS.toNanos(WARM_UP + MEASURED) / (System.nanoTime() - started);
    Checksums checksums = new Checksums(replication);
    replication.eventually(() -> Verdict.require(checksums.equal(), "Rows are missing"));
    return "at "
        + rate
        + " transactions a second, "
        + replication
            .target()
            .text(
                """
                select format('p50 %s ms, p99 %s ms', round(millis[1]), round(millis[2])) from (
                  select percentile_cont(array[0.5, 0.99]) within group
                    (order by extract(epoch from pg_xact_commit_timestamp(xmin) - sent_at::timestamptz) * 1000)
                  from pings where id >= ?) lags (millis)\
                """,
                WARM_UP);
  }
}

package io.pgsluice.harness.benchmark;

import static org.awaitility.Awaitility.await;

import io.pgsluice.harness.stack.Workload;
import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.SessionHolder;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Notes when a server's transactions become visible, since a subscription gives its commits the
 * source's times.
 */
final class CommitLog implements AutoCloseable {
  private record Sample(Instant time, Snapshot snapshot) {}

  private final Queue<Sample> samples = new ConcurrentLinkedQueue<>();
  private final Workload sampler;

  CommitLog(SessionHolder server) {
    sampler =
        new Workload(
            server,
            session -> {
              Snapshot snapshot = session.snapshot();
              samples.add(new Sample(Instant.now(), snapshot));
              LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(25));
            });
  }

  /**
   * A snapshot seems to see a subtransaction before it commits, so the recorded time counts if it
   * is later.
   */
  Instant when(long xid, Instant recorded) {
    Instant seen =
        await()
            .pollDelay(Duration.ZERO)
            .pollInSameThread()
            .until(
                () -> samples.stream().filter(sample -> sample.snapshot().sees(xid)).findFirst(),
                Optional::isPresent)
            .orElseThrow()
            .time();
    return seen.isAfter(recorded) ? seen : recorded;
  }

  @Override
  public void close() {
    sampler.close();
  }
}

package io.pgsluice.source.run;

import io.pgsluice.failure.LogContext;
import io.pgsluice.failure.SluiceException;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** The threads that work beside a run's own. */
final class Helpers {
  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(7, LogContext.threads("pgsluice-source-helper"));
  private final AtomicReference<RuntimeException> failure = new AtomicReference<>();
  private final Runnable endRun;

  Helpers(Runnable endRun) {
    this.endRun = endRun;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until the run ends.
  void every(long millis, Runnable job) {
    schedule(millis, job);
  }

  Future<?> schedule(long millis, Runnable job) {
    Runnable guarded =
        () -> {
          try {
            job.run();
          } catch (RuntimeException | Error e) {
            failure.compareAndSet(
                null,
                e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e));
            // From here, since Kafka may be holding the run's thread up, and a server that is
            // shutting down waits for the stream to end.
            endRun.run();
          }
        };
    try {
      return threads.scheduleWithFixedDelay(guarded, millis, millis, TimeUnit.MILLISECONDS);
    } catch (RejectedExecutionException e) {
      throw SluiceException.retriable("The task is stopping");
    }
  }

  /** The first one, which is what ended the run. */
  Optional<RuntimeException> failure() {
    return Optional.ofNullable(failure.get());
  }

  /** They are not interrupted: Connect would log that as an error of its offset store. */
  void stop() {
    threads.shutdown();
  }
}

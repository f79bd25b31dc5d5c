package io.pgsluice.sink.run;

import io.pgsluice.config.Settings;
import io.pgsluice.failure.Retries;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.epoch.Epochs;
import java.time.InstantSource;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs one source's epochs off the poll thread, in the task that has its control topic. */
public final class Applier {
  private static final long AWAIT_ROWS_MILLIS = 20;
  private static final long AWAIT_BARRIERS_MILLIS = 1000;

  private final SinkConfig config;
  private final Epochs epochs;
  private final SessionHolder target;
  private final Thread thread = new Thread(this::work, "pgsluice-apply");
  private final Semaphore staged = new Semaphore(0);
  private volatile boolean stopped;
  private volatile @Nullable Throwable failure;

  public Applier(SinkConfig config, String prefix) {
    this.config = config;
    this.epochs = new Epochs(config, prefix, InstantSource.system());
    this.target = TargetSessions.holder(config);
  }

  public Applier start() {
    thread.setUncaughtExceptionHandler((failed, cause) -> failure = cause);
    thread.start();
    return this;
  }

  public void somethingStaged() {
    staged.release();
  }

  public void throwIfFailed() {
    Throwable cause = failure;
    if (cause != null) {
      throw cause instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(cause);
    }
  }

  public void stop() {
    stopped = true;
    thread.interrupt();
    target.close();
  }

  private void work() {
    Retries retries =
        new Retries(config.settings().get(Settings.RETRY_TIMEOUT), InstantSource.system());
    try (target) {
      while (!stopped) {
        try {
          step();
          retries.succeeded();
        } catch (SluiceException e) {
          TimeUnit.MILLISECONDS.sleep(stopped ? 0 : retries.failed(e).toMillis());
        }
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  private void step() throws InterruptedException {
    long started = System.nanoTime();
    staged.drainPermits();
    Epochs.Outcome outcome = epochs.applyNext(target.get());
    if (outcome == Epochs.Outcome.APPLIED) {
      epochs.tidyIfDue(target.get());
      TimeUnit.NANOSECONDS.sleep(
          started
              + config.settings().get(SinkConfig.COMMIT_INTERVAL).toNanos()
              - System.nanoTime());
    } else {
      // Other tasks cannot signal, so their rows are polled for.
      staged.tryAcquire(
          outcome == Epochs.Outcome.ROWS_AWAITED ? AWAIT_ROWS_MILLIS : AWAIT_BARRIERS_MILLIS,
          TimeUnit.MILLISECONDS);
    }
  }
}

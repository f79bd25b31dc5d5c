package io.pgsluice.source.run;

import io.pgsluice.config.Settings;
import io.pgsluice.failure.LogContext;
import io.pgsluice.failure.Retries;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.emit.Bulletin;
import io.pgsluice.source.emit.Outbox;
import io.pgsluice.source.order.ResumePoint;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a run going on a thread of its own, and starts another after a failure that may pass. */
public final class Pipeline {
  /**
   * A run that lasted this long, and moved on in the log, has recovered from whatever ended the one
   * before.
   */
  private static final Duration RECOVERED = Duration.ofSeconds(30);

  private final SourceConfig config;
  private final Outbox outbox;
  private final Bulletin bulletin;
  private final Supplier<Optional<ResumePoint>> storedOffset;
  private final Thread thread = LogContext.threads("pgsluice-source").newThread(this::work);
  private final CountDownLatch stopped = new CountDownLatch(1);
  private volatile @Nullable Run current;

  public Pipeline(
      SourceConfig config,
      Outbox outbox,
      Bulletin bulletin,
      Supplier<Optional<ResumePoint>> storedOffset) {
    this.bulletin = bulletin;
    this.config = config;
    this.outbox = outbox;
    this.storedOffset = storedOffset;
  }

  public void start() {
    outbox.metrics().own().add("retries_total", 0);
    outbox.metrics().own().age("lag_seconds", System.currentTimeMillis());
    thread.setUncaughtExceptionHandler(
        (failed, cause) ->
            outbox.fail(
                cause instanceof RuntimeException unchecked
                    ? unchecked
                    : new IllegalStateException(cause)));
    thread.start();
  }

  /** Waits briefly, so that the slot is free for whoever comes next. */
  public void stop() {
    stopped.countDown();
    outbox.stop();
    Run run = current;
    if (run != null) {
      run.close();
    }
    try {
      thread.join(3000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void work() {
    Retries retries =
        new Retries(config.settings().get(Settings.RETRY_TIMEOUT), InstantSource.system());
    Duration delay;
    do {
      Instant started = Instant.now();
      Optional<?> before = reached();
      try (Run run = new Run(config, outbox, bulletin, storedOffset)) {
        current = run;
        if (stopped.getCount() > 0) {
          run.stream();
        }
        return;
      } catch (SluiceException e) {
        if (stopped.getCount() == 0) {
          return;
        }
        if (started.plus(RECOVERED).isBefore(Instant.now()) && !reached().equals(before)) {
          retries.succeeded();
        }
        delay = retries.failed(e);
        outbox.metrics().own().add("retries_total", 1);
        bulletin.post("The source is retrying. " + e.reason());
      }
    } while (!stopsWithin(delay));
  }

  private Optional<?> reached() {
    return outbox
        .checkpoints()
        .safe()
        .map(point -> point.followsLog() ? point.position() : point.run());
  }

  private boolean stopsWithin(Duration delay) {
    try {
      return stopped.await(delay.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }
}

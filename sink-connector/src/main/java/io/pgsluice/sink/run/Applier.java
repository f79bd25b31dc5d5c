package io.pgsluice.sink.run;

import io.pgsluice.config.Settings;
import io.pgsluice.failure.LogContext;
import io.pgsluice.failure.Retries;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.apply.DeadLetters;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.epoch.EpochLoop;
import io.pgsluice.sink.epoch.Epochs;
import io.pgsluice.sink.epoch.ForeignEpochs;
import io.pgsluice.sink.epoch.TargetTables;
import io.pgsluice.sink.ledger.Definitions;
import io.pgsluice.sink.mirror.Destinations;
import io.pgsluice.sink.schema.Mirror;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs one source's epochs off the poll thread, in the task that has its control topic. Each task
 * that meets foreign topics runs theirs.
 */
public final class Applier {
  private static final long AWAIT_ROWS_MILLIS = 20;
  private static final long AWAIT_BARRIERS_MILLIS = 1000;

  private static final long RETRY_HOLDS_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final SinkConfig config;
  private final String prefix;
  private final Optional<DeadLetters> deadLetters;
  private final Definitions definitions = new Definitions();
  private final EpochLoop epochs;
  private final SinkMetrics metrics;
  private final SessionHolder target;
  private final Mirror mirror;
  private final Destinations destinations = new Destinations();
  private final Thread thread = LogContext.threads("pgsluice-apply").newThread(this::work);
  private final Semaphore staged = new Semaphore(0);
  private long holdsRetriedNanos = System.nanoTime() - RETRY_HOLDS_NANOS;
  private volatile boolean stopped;
  private volatile @Nullable Throwable failure;

  public Applier(SinkConfig config, String prefix, Optional<DeadLetters> deadLetters) {
    this.config = config;
    this.prefix = prefix;
    this.deadLetters = deadLetters;
    this.metrics = new SinkMetrics(config.name(), prefix, InstantSource.system(), System::nanoTime);
    this.epochs =
        prefix.equals(ForeignEpochs.PREFIX)
            ? new ForeignEpochs(config)
            : new Epochs(config, prefix, InstantSource.system());
    this.target = TargetSessions.holder(config);
    this.mirror = new Mirror(config, prefix, () -> TargetSessions.builder(config));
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
    metrics.close();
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
          if (!stopped) {
            Duration delay = retries.failed(e);
            metrics.retried();
            report(e);
            TimeUnit.MILLISECONDS.sleep(delay.toMillis());
          }
        }
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
  }

  private void report(SluiceException cause) {
    try {
      books().report("The sink is retrying. " + cause.reason());
    } catch (SluiceException targetDown) {
      // Then only the log can tell, and the next step meets the same failure.
    }
  }

  private PostgresBooks books() {
    return new PostgresBooks(target.get(), config.name(), prefix, definitions, metrics);
  }

  private void step() throws InterruptedException {
    long started = System.nanoTime();
    staged.drainPermits();
    PostgresBooks books = books();
    boolean retryHolds = started - holdsRetriedNanos >= RETRY_HOLDS_NANOS;
    TargetTables tables =
        config.mirrors()
            ? new MirrorTables(books, config, mirror, destinations)
            : new WarehouseTables(books, config, deadLetters, retryHolds);
    EpochLoop.Outcome outcome = epochs.applyNext(books, tables);
    tables.betweenEpochs();
    metrics.surveyIfDue(books.session());
    holdsRetriedNanos =
        retryHolds && outcome == EpochLoop.Outcome.APPLIED ? started : holdsRetriedNanos;
    if (outcome == EpochLoop.Outcome.APPLIED) {

      TimeUnit.NANOSECONDS.sleep(
          started
              + config.settings().get(SinkConfig.COMMIT_INTERVAL).toNanos()
              - System.nanoTime());
    } else {
      // Other tasks cannot signal, so their rows are polled for.
      staged.tryAcquire(
          outcome == EpochLoop.Outcome.ROWS_AWAITED ? AWAIT_ROWS_MILLIS : AWAIT_BARRIERS_MILLIS,
          TimeUnit.MILLISECONDS);
    }
  }
}

package io.pgsluice.sink.intake;

import static java.util.Objects.requireNonNull;

import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.wire.Conversion;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Stages one poll's records while Connect's thread converts the next one's. */
public final class Overlap {
  private static final int WORTH_A_THREAD = 200;
  private final Executor executor;
  private final int leastRecords;
  private @Nullable CompletableFuture<Void> running;
  private @Nullable RuntimeException failure;
  private boolean failing;

  public Overlap(Executor executor, int leastRecords) {
    this.executor = executor;
    this.leastRecords = leastRecords;
  }

  /** A converter that passes bytes on leaves nothing to overlap with. */
  public static Overlap of(SinkConfig config, Executor executor) {
    return new Overlap(
        executor,
        Conversion.ofValues(config.settings()) == Conversion.OWN
            ? Integer.MAX_VALUE
            : WORTH_A_THREAD);
  }

  boolean pays(int records) {
    return records >= leastRecords && !failing;
  }

  /** While staging fails it is done at once, so that each retry meets the failure. */
  void failing(boolean now) {
    failing = now;
  }

  void start(Runnable staging) {
    running = CompletableFuture.runAsync(staging, executor);
  }

  boolean busy() {
    return running != null;
  }

  /** Returns whether it succeeded. A failure is kept for {@link #throwIfFailed}. */
  boolean finish() {
    try {
      requireNonNull(running).join();
      return true;
    } catch (CompletionException e) {
      failure = e.getCause() instanceof RuntimeException cause ? cause : e;
      return false;
    } finally {
      running = null;
    }
  }

  void throwIfFailed() {
    RuntimeException cause = failure;
    failure = null;
    if (cause != null) {
      throw cause;
    }
  }
}

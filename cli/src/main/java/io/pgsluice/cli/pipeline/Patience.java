package io.pgsluice.cli.pipeline;

import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Words;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Waits for a condition, for so long at most. */
public record Patience(Duration longest) {
  private static final long SHORTEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final int WAITED_PER_PAUSE = 20;

  /** Returns once {@code obstacle} tells of none. */
  public void until(Supplier<Optional<String>> obstacle) {
    long started = System.nanoTime();
    for (Optional<String> left = obstacle.get(); left.isPresent(); left = obstacle.get()) {
      long waited = System.nanoTime() - started;
      if (Duration.ofNanos(waited).compareTo(longest) > 0) {
        throw Refusal.unanswered(
            "Gave up after " + Words.seconds(waited / 1e9) + ". " + left.get());
      }
      LockSupport.parkNanos(
          Math.min(LONGEST_PAUSE_NANOS, Math.max(SHORTEST_PAUSE_NANOS, waited / WAITED_PER_PAUSE)));
    }
  }
}

package io.pgsluice.failure;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces the attempts at one activity through an outage, and gives up once it lasts too long. */
public final class Retries {
  private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
  private static final Duration FIRST_DELAY = Duration.ofMillis(200);
  private static final Duration LONGEST_DELAY = Duration.ofSeconds(10);

  private final Duration limit;
  private final InstantSource clock;
  private @Nullable Instant failingSince;
  private Duration delay = FIRST_DELAY;

  public Retries(Duration limit, InstantSource clock) {
    this.limit = limit;
    this.clock = clock;
  }

  public void succeeded() {
    failingSince = null;
    delay = FIRST_DELAY;
  }

  /** Returns how long to wait before the next attempt, or throws if there is to be none. */
  public Duration failed(SluiceException failure) {
    if (!failure.retriable()) {
      throw failure;
    }
    Instant now = clock.instant();
    if (failingSince == null) {
      failingSince = now;
    }
    if (!now.isBefore(failingSince.plus(limit))) {
      throw failure.during(
          "Gave up after retry.timeout. Mend the cause and restart the task; nothing is lost");
    }
    Duration wait = delay;
    delay = Collections.min(List.of(delay.multipliedBy(2), LONGEST_DELAY));
    LOG.warn("Trying again in {} ms. {}", wait.toMillis(), failure.getMessage());
    return wait;
  }
}

package io.pgsluice.sink.schema;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Keeps what fails slowly, as a long build can, from taking most of the time. */
public final class Backoff {
  private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final int REST_PER_FAILURE = 20;

  private final Map<String, Long> restUntil = new HashMap<>();
  private final LongSupplier nanos;

  Backoff(LongSupplier nanos) {
    this.nanos = nanos;
  }

  public boolean rests(String key) {
    Long until = restUntil.get(key);
    return until != null && nanos.getAsLong() < until;
  }

  public void failed(String key, long tookNanos) {
    if (tookNanos > SLOW_NANOS) {
      restUntil.put(key, nanos.getAsLong() + tookNanos * REST_PER_FAILURE);
    }
  }

  public void forget(String key) {
    restUntil.remove(key);
  }
}

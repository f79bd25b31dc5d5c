package io.pgsluice.source.ddl;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Keeps work that nothing asks for to a small part of the time. */
public final class Pace {
  private static final int REST_PER_WORK = 125;

  /** Rest that was not needed is saved up, so that a migration is seen at once. */
  private static final long SAVED_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final LongSupplier nanos;
  private final long periodNanos;
  private final long savedNanos;
  private long nextNanos;

  private Pace(LongSupplier nanos, long periodNanos, long savedNanos) {
    this.nanos = nanos;
    this.periodNanos = periodNanos;
    this.savedNanos = savedNanos;
    this.nextNanos = nanos.getAsLong() + periodNanos - savedNanos;
  }

  /** For a check that is repeated every two seconds or so. */
  public static Pace steady(LongSupplier nanos) {
    return new Pace(nanos, TimeUnit.SECONDS.toNanos(2), 0);
  }

  /** For work that comes in bursts. */
  public static Pace saving(LongSupplier nanos) {
    return new Pace(nanos, 0, SAVED_NANOS);
  }

  public boolean due() {
    return nanos.getAsLong() >= nextNanos;
  }

  public void workedSince(long startedNanos) {
    nextNanos =
        Math.max(Math.min(nextNanos, startedNanos), startedNanos - savedNanos)
            + Math.max(periodNanos, (nanos.getAsLong() - startedNanos) * REST_PER_WORK);
  }
}

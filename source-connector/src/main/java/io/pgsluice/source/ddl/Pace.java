package io.pgsluice.source.ddl;

import java.util.concurrent.TimeUnit;

/** Keeps work that nothing asks for to a small part of the time. */
public final class Pace {
  private static final int REST_PER_WORK = 125;

  /** Rest that was not needed is saved up, so that a migration is seen at once. */
  private static final long SAVED_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final long periodNanos;
  private final long savedNanos;
  private long nextNanos;

  private Pace(long periodNanos, long savedNanos) {
    this.periodNanos = periodNanos;
    this.savedNanos = savedNanos;
    this.nextNanos = System.nanoTime() + periodNanos - savedNanos;
  }

  /** For a check that is repeated every two seconds or so. */
  public static Pace steady() {
    return new Pace(TimeUnit.SECONDS.toNanos(2), 0);
  }

  /** For work that comes in bursts. */
  public static Pace saving() {
    return new Pace(0, SAVED_NANOS);
  }

  public boolean due() {
    return System.nanoTime() >= nextNanos;
  }

  public void workedSince(long startedNanos) {
    nextNanos =
        Math.max(Math.min(nextNanos, startedNanos), startedNanos - savedNanos)
            + Math.max(periodNanos, (System.nanoTime() - startedNanos) * REST_PER_WORK);
  }
}

package io.pgsluice.source.read;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Harmless: ends a lane's job that has run for a while as soon as another session waits for its
 * lock.
 */
final class LongQueries {
  /** Most chunks take less, and are best left to finish. */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private record Job(long startedNanos, Runnable onGivingWay) {}

  private final Map<Session, Job> jobs = new HashMap<>();

  /** Returns false if the job gave way. */
  boolean run(Session session, Runnable job) {
    synchronized (this) {
      jobs.put(session, new Job(System.nanoTime(), () -> {}));
    }
    try {
      job.run();
      return true;
    } catch (SluiceException e) {
      if (end(session)) {
        throw e;
      }
      return false;
    } finally {
      end(session);
    }
  }

  /** For a job that cannot simply run again. */
  synchronized void onGivingWay(Session session, Runnable action) {
    jobs.computeIfPresent(session, (same, job) -> new Job(job.startedNanos(), action));
  }

  void giveWay(SessionHolder observer) {
    Map<Session, Job> seen;
    synchronized (this) {
      seen = Map.copyOf(jobs);
    }
    if (seen.isEmpty()) {
      observer.release();
    }
    seen.forEach(
        (session, job) -> {
          if (System.nanoTime() - job.startedNanos() > PATIENCE_NANOS
              && observer
                  .get()
                  .test(
                      "select true from pg_locks where not granted and ? = any"
                          + " (pg_blocking_pids(pid))",
                      session.backend())) {
            abort(session, job);
          }
        });
  }

  private synchronized void abort(Session session, Job job) {
    if (jobs.remove(session, job)) {
      job.onGivingWay().run();
      session.abort();
    }
  }

  private synchronized boolean end(Session session) {
    return jobs.remove(session) != null;
  }
}

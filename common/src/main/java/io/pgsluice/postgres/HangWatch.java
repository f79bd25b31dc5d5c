package io.pgsluice.postgres;

import io.pgsluice.failure.SluiceException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Closes a connection that hangs with no reset. A statement may rightly take hours, so a long wait
 * is judged by asking the server, on another connection, whether the backend is at work.
 */
final class HangWatch {
  private static final int CHECKS_PER_TIMEOUT = 3;

  private final Session session;
  private final Dsn dsn;

  /** Odd while the session waits for the server. */
  private final AtomicLong crossings = new AtomicLong();

  private volatile boolean hung;

  HangWatch(Session session, Dsn dsn) {
    this.session = session;
    this.dsn = dsn;
  }

  void start() {
    checkLater(0, false);
  }

  /** Called on both sides of each wait for the server. */
  void cross() {
    crossings.setRelease(crossings.getPlain() + 1);
  }

  boolean hung() {
    return hung;
  }

  private void checkLater(long seen, boolean suspected) {
    CompletableFuture.delayedExecutor(
            dsn.timeout().toMillis() / CHECKS_PER_TIMEOUT, TimeUnit.MILLISECONDS, HangWatch::spawn)
        .execute(() -> check(seen, suspected));
  }

  private void check(long seen, boolean suspected) {
    if (session.closed()) {
      return;
    }
    long now = crossings.get();
    boolean stuck = now % 2 == 1 && now == seen && !backendAtWork() && crossings.get() == seen;
    if (stuck && suspected) {
      hung = true;
      session.close();
    } else {
      checkLater(now, stuck);
    }
  }

  private boolean backendAtWork() {
    try (Session probe = Session.openForProbe(dsn)) {
      return probe.test(
          "select wait_event_type is distinct from 'Client' from pg_catalog.pg_stat_activity where"
              + " pid = ?",
          session.backend());
    } catch (SluiceException e) {
      // A server that refuses new connections may well be running the statement.
      return !e.unreachable();
    }
  }

  private static void spawn(Runnable check) {
    Thread thread = new Thread(check, "pgsluice-hang-watch");
    thread.setDaemon(true);
    thread.start();
  }
}

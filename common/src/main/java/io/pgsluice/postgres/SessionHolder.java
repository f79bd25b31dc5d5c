package io.pgsluice.postgres;

import io.pgsluice.failure.SluiceException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one session, opening it anew after a failure, until it is closed for good from any thread.
 */
public final class SessionHolder implements AutoCloseable {
  private final Dsn dsn;
  private final Consumer<Session> setup;
  private volatile @Nullable Session session;
  private volatile boolean closed;

  /** Runs {@code setup} on each new session. */
  public SessionHolder(Dsn dsn, Consumer<Session> setup) {
    this.dsn = dsn;
    this.setup = setup;
  }

  public synchronized Session get() {
    Session current = session;
    if (!closed && (current == null || current.closed())) {
      current = Session.open(dsn);
      session = current;
      try {
        setup.accept(current);
      } catch (SluiceException e) {
        current.close();
        throw e;
      }
    }
    if (closed || current == null) {
      release();
      throw SluiceException.retriable("The task is stopping");
    }
    return current;
  }

  /** Closes the session for now. */
  public void release() {
    Session current = session;
    if (current != null) {
      current.close();
    }
  }

  @Override
  public void close() {
    closed = true;
    Session current = session;
    if (current != null) {
      current.abort();
    }
  }
}

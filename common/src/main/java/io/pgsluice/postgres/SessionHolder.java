package io.pgsluice.postgres;

import org.jspecify.annotations.Nullable;
import io.pgsluice.failure.SluiceException;

/** Keeps one session, opening it anew after a failure, until it is closed for good from any thread. */
public final class SessionHolder implements AutoCloseable {
  private final Dsn dsn;
  private final String setup;
  private volatile @Nullable Session session;
  private volatile boolean closed;

  /** Runs {@code setup} on each new session. */
  public SessionHolder(Dsn dsn, String setup) {
    this.dsn = dsn;
    this.setup = setup;
  }

  public Session get() {
    Session current = session;
    if (!closed && (current == null || current.closed())) {
      current = Session.open(dsn);
      session = current;
      current.execute(setup);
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

package io.pgsluice.source.ddl;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.config.SourceConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the source's server compare its catalog with the descriptions: the roles every few seconds,
 * and all else when it may have changed.
 */
public final class Comparer {
  private static final Logger LOG = LoggerFactory.getLogger(Comparer.class);

  private final SourceConfig config;
  private final SessionHolder source;
  private final Pace checks = Pace.steady(System::nanoTime);
  private final Pace comparisons = Pace.saving(System::nanoTime);
  private String version = "";
  private @Nullable Snapshot quietUnder;
  private boolean triggersWorked = true;

  /** The session must have a short lock timeout. */
  public Comparer(SourceConfig config, SessionHolder source) {
    this.config = config;
    this.source = source;
  }

  /** Installs what is missing, and records what has changed while no source ran. */
  public void prepare() {
    try {
      version =
          new Installation(config, source.get())
              .ensure()
              .filter(described -> config.capture().schema())
              .orElse("");
    } catch (SluiceException e) {
      throw e.during("Cannot install the capture");
    }
    check();
  }

  public void compareIfDue() {
    if (checks.due()) {
      check();
    }
  }

  private void check() {
    long started = System.nanoTime();
    Session session = source.get();
    try {
      Snapshot snapshot = session.snapshot();
      if (snapshot.equals(quietUnder)) {
        checks.workedSince(started);
        return;
      }
      warnOfTriggers(session);
      String now = config.capture().schema() ? CaptureCalls.catalogVersion(session) : "";
      boolean whole = !now.equals(version) && comparisons.due();
      try {
        if (!whole) {
          CaptureCalls.compare(session, config, false);
        }
      } finally {
        checks.workedSince(started);
      }
      if (whole) {
        compareAll(session, now);
      }
      quietUnder = now.equals(version) ? snapshot : null;
    } catch (SluiceException e) {
      if (e.catalogMoved()) {
        throw SluiceException.retriable(
            "The capture in schema pgsluice was changed or removed: " + e.reason());
      }
      if (!e.lockTimedOut()) {
        throw e.during("Cannot compare the catalog with its descriptions");
      }
    }
  }

  private void compareAll(Session session, String now) {
    long started = System.nanoTime();
    try {
      CaptureCalls.compare(session, config, true);
      version = now;
    } finally {
      comparisons.workedSince(started);
    }
  }

  private void warnOfTriggers(Session session) {
    boolean work = new Installation(config, session).triggersWork();
    if (triggersWorked && !work) {
      LOG.warn(
          "The event triggers pgsluice_changed and pgsluice_dropped are disabled or gone, so DDL"
              + " arrives seconds after its rows. A restart of the task installs them again, if its"
              + " role may");
    }
    triggersWorked = work;
  }
}

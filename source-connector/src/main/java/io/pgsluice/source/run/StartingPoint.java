package io.pgsluice.source.run;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.slot.Publisher;
import io.pgsluice.source.slot.Slot;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides where a run starts, and makes sure that the slot still has the log from there on. */
final class StartingPoint {
  private static final Logger LOG = LoggerFactory.getLogger(StartingPoint.class);
  private static final String RESET =
      " Changes may be missing. Stop the connector, reset its offsets (DELETE"
          + " /connectors/<name>/offsets) and resume it: every table is then read again";

  private StartingPoint() {}

  static ResumePoint find(
      SourceConfig config,
      Session session,
      String systemId,
      Supplier<Optional<ResumePoint>> known) {
    // The slot before the offset, since it is confirmed only up to an offset that is stored
    // already.
    Optional<Slot> slot = Slot.find(session, config.slot());
    slot.flatMap(Slot::problem)
        .ifPresent(
            problem -> {
              throw SluiceException.fatal(problem);
            });
    Optional<ResumePoint> stored = known.get();
    stored.ifPresent(point -> checkUnbroken(point, slot, systemId, config));
    boolean published = Publisher.publicationExists(session, config);
    if (stored.isPresent()) {
      if (!published) {
        throw SluiceException.fatal("Publication " + config.publication() + " is gone." + RESET);
      }
      return stored.get();
    }
    // The publication comes first: the log from before it existed cannot be decoded.
    if (!published) {
      Publisher.createPublication(session, config);
    }
    if (slot.isEmpty()) {
      LOG.info(
          "Creating slot {}, which waits for the transactions that are writing now", config.slot());
      return ResumePoint.first(systemId, Slot.create(session, config.slot()).confirmed());
    }
    if (slot.get().confirmed().equals(Lsn.ZERO)) {
      throw SluiceException.retriable("Another session is still creating slot " + config.slot());
    }
    return ResumePoint.first(
        systemId, slot.get().skipLogBefore(session, config.publication()).confirmed());
  }

  private static void checkUnbroken(
      ResumePoint point, Optional<Slot> slot, String systemId, SourceConfig config) {
    if (!point.onServer(systemId)) {
      throw SluiceException.fatal("The stored offset comes from another Postgres server." + RESET);
    }
    if (slot.isEmpty()) {
      throw SluiceException.fatal("Slot " + config.slot() + " is gone." + RESET);
    }
    if (point.position().before(slot.get().confirmed())) {
      throw SluiceException.fatal(
          "Slot "
              + config.slot()
              + " is at "
              + slot.get().confirmed()
              + ", past the stored offset "
              + point.position()
              + "."
              + RESET);
    }
  }
}

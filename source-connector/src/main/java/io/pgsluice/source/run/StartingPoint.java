package io.pgsluice.source.run;

import io.pgsluice.control.Timeline;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.slot.Publisher;
import io.pgsluice.source.slot.Server;
import io.pgsluice.source.slot.Slot;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides where a run starts, and makes sure that the slot still has the log from there on. */
record StartingPoint(SourceConfig config, Session session, Session replication) {
  private static final Logger LOG = LoggerFactory.getLogger(StartingPoint.class);

  /** {@code handedOver} is how far this task's earlier runs came. */
  ResumePoint find(Optional<ResumePoint> handedOver, Supplier<Optional<ResumePoint>> stored) {
    // The slot before the offset, since it is confirmed only up to an offset that is stored
    // already.
    Optional<Slot> slot = Slot.find(session, config.slot());
    slot.flatMap(Slot::problem)
        .ifPresent(
            problem -> {
              throw SluiceException.fatal(problem);
            });
    if (slot.filter(Slot::active).isPresent()) {
      throw SluiceException.retriable(
          "Slot " + config.slot() + " is still in use by another session");
    }
    Server server = Server.identify(replication);
    Optional<ResumePoint> known =
        handedOver
            .filter(point -> slot.isEmpty() || point.heldBy(slot.get().confirmed()))
            .or(stored);
    if (known.filter(ResumePoint::followsLog).isPresent()) {
      return resume(known.get(), server, slot);
    }
    ResumePoint first = begin(server, slot);
    return known.map(first::succeeding).orElse(first);
  }

  /**
   * Once the run holds the slot: Postgres would skip, unasked, to where another run has moved it.
   */
  void recheck(ResumePoint start) {
    if (Slot.find(session, config.slot())
        .filter(slot -> start.heldBy(slot.confirmed()))
        .isEmpty()) {
      throw SluiceException.retriable("Another session moved slot " + config.slot());
    }
  }

  private ResumePoint resume(ResumePoint stored, Server server, Optional<Slot> found) {
    if (!stored.onServer(server.systemId())) {
      throw gap("The stored offset comes from another Postgres server");
    }
    Slot slot = found.orElseThrow(() -> gap("Slot " + config.slot() + " is gone"));
    if (slot.lost()) {
      throw gap("Postgres invalidated slot " + config.slot());
    }
    ResumePoint point = slot.signed() ? stored.caughtUpWith(slot.confirmed()) : stored;
    if (!point.equals(stored)) {
      LOG.warn(
          "The stored offset {} is behind what a source has sent. Carrying on from {}",
          stored.position(),
          point.position());
    }
    if (!point.heldBy(slot.confirmed())) {
      throw gap(
          "Slot "
              + config.slot()
              + " is at "
              + slot.confirmed()
              + ", past the stored offset "
              + point.position());
    }
    if (!Publisher.publicationExists(session, config)) {
      throw gap("Publication " + config.publication() + " is gone");
    }
    boolean promoted = point.timeline().number() != server.timeline();
    // After the offset was read, which another run may just have moved.
    Lsn shared =
        promoted
            ? server.forkFrom(replication, point.timeline().number()).orElse(Lsn.ZERO)
            : Server.identify(replication).flushed();
    if (shared.before(point.position())) {
      throw gap(
          "The server lacks the log up to the stored offset "
              + point.position()
              + ", so it was restored or promoted from an older state");
    }
    return promoted ? point.on(new Timeline(server.timeline(), shared)) : point;
  }

  private ResumePoint begin(Server server, Optional<Slot> found) {
    // The publication comes first: the log from before it existed cannot be decoded.
    if (!Publisher.publicationExists(session, config)) {
      Publisher.createPublication(session, config);
    }
    found.filter(Slot::lost).ifPresent(slot -> slot.drop(session));
    Lsn position =
        found
            .filter(slot -> !slot.lost())
            .map(
                slot ->
                    config.settings().anywhere(SyncSettings.READ_FIRST, false)
                        ? slot.confirmed()
                        : slot.skipLogBefore(session, config.publication()))
            .orElseGet(
                () -> {
                  LOG.info("Creating slot {}", config.slot());
                  return Slot.create(session, config.slot());
                });
    return ResumePoint.first(server.systemId(), Timeline.first(server.timeline()), position);
  }

  private static SluiceException gap(String cause) {
    return SluiceException.fatal(
        cause
            + ". Changes may be missing. Run pgsluice reset, or stop the connector, "
            + SluiceException.RESET_SOURCE
            + " (DELETE /connectors/<name>/offsets) and resume it: every table is then read"
            + " again");
  }
}

package io.pgsluice.source.run;

import static java.util.Objects.requireNonNull;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.slot.LogStream;
import io.pgsluice.source.slot.Publisher;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Transition;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the slot where no table follows the log: an advisory lock, which the server frees
 * if its holder falls silent.
 */
final class Lease implements Feed {
  private final SourceConfig config;
  private final Supplier<Optional<ResumePoint>> storedOffset;
  private final SessionHolder holder;
  private final Helpers helpers;
  private volatile @Nullable Session locking;

  Lease(SourceConfig config, Supplier<Optional<ResumePoint>> storedOffset, Helpers helpers) {
    this.helpers = helpers;
    this.config = config;
    this.storedOffset = storedOffset;
    this.holder = new SessionHolder(config.settings().dsn(), session -> {});
  }

  @Override
  public ResumePoint open(Optional<ResumePoint> handedOver) {
    // First, since the session may not idle for as long as this can take.
    Optional<ResumePoint> known = handedOver.or(storedOffset);
    Session session = holder.get();
    locking = session;
    if (!session.test(
        "select pg_try_advisory_lock(hashtext('pgsluice source'), hashtext(?))", config.prefix())) {
      throw SluiceException.retriable(
          "Another source with prefix " + config.prefix() + " is running on this database");
    }
    session.execute("set idle_session_timeout = " + LogStream.patienceMillis(config));
    helpers.every(1000, this::check);
    if (known.filter(ResumePoint::followsLog).isEmpty()) {
      return known.orElse(ResumePoint.WITHOUT_LOG);
    }
    try {
      Publisher.retire(session, config);
    } catch (SluiceException e) {
      throw e.during(
          "No table follows the log any more, so slot " + config.slot() + " has to be dropped");
    }
    return ResumePoint.WITHOUT_LOG.succeeding(known.get());
  }

  @Override
  public Optional<String> check() {
    requireNonNull(locking).execute("select");
    return Optional.empty();
  }

  @Override
  public Lsn watermark(boolean fresh) {
    return Lsn.ZERO;
  }

  @Override
  public boolean firstEver() {
    return false;
  }

  @Override
  public void follow(List<SourceTable> tables, List<Transition> pending) {}

  @Override
  public List<LogEvent> poll() {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    return List.of();
  }

  @Override
  public void close() {
    holder.close();
  }
}

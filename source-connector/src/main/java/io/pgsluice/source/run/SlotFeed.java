package io.pgsluice.source.run;

import static java.util.Objects.requireNonNull;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.metrics.Meter;
import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.emit.Bulletin;
import io.pgsluice.source.emit.Checkpoints;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.slot.LogStream;
import io.pgsluice.source.slot.Publisher;
import io.pgsluice.source.slot.Server;
import io.pgsluice.source.slot.Slot;
import io.pgsluice.source.slot.SlotWatch;
import io.pgsluice.source.slot.Watermark;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Transition;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A run's hold on the slot. */
final class SlotFeed implements Feed {
  /** What it shares with its run. */
  record Context(
      String run,
      SessionHolder catalog,
      SessionHolder observer,
      Helpers helpers,
      Checkpoints checkpoints,
      Bulletin bulletin,
      Meter meter) {}

  private record Open(LogStream log, int sender, long timeline, @Nullable Session timelineProbe) {}

  private final SourceConfig config;
  private final Supplier<Optional<ResumePoint>> storedOffset;
  private final Context context;
  private final SlotWatch slotWatch;
  private final Queue<Session> sessions = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Open open;
  private boolean firstEver;

  SlotFeed(SourceConfig config, Supplier<Optional<ResumePoint>> storedOffset, Context context) {
    this.config = config;
    this.storedOffset = storedOffset;
    this.context = context;
    this.slotWatch = new SlotWatch(config, InstantSource.system());
  }

  @Override
  public ResumePoint open(Optional<ResumePoint> handedOver) {
    Session session = connect();
    ResumePoint start = start(session, handedOver);
    Session timelineProbe = session.standby() ? connect() : null;
    LogStream log = new LogStream(session, config, start.position());
    new StartingPoint(config, context.catalog().get(), session).recheck(start);
    open = new Open(log, session.backend(), start.timeline().number(), timelineProbe);
    context.helpers().every(1000, log::keepAlive);
    context.helpers().every(2000, () -> confirmStored(log));
    return start;
  }

  @Override
  public Optional<String> check() {
    SlotWatch.Usage usage = slotWatch.usage(context.catalog().get(), requireNonNull(open).sender());
    context.meter().set("retained_wal_bytes", (double) usage.retained());
    context
        .checkpoints()
        .safe()
        .ifPresent(
            point ->
                context
                    .meter()
                    .set(
                        "lag_bytes",
                        (double) Math.max(0, usage.end().value() - point.position().value())));
    return slotWatch.warning(usage);
  }

  @Override
  public Lsn watermark(boolean fresh) {
    return fresh
        ? Watermark.fresh(context.catalog().get())
        : Watermark.now(context.catalog().get());
  }

  @Override
  public boolean firstEver() {
    return firstEver;
  }

  @Override
  public void follow(List<SourceTable> tables, List<Transition> pending) {
    requireNonNull(open).log().follow(tables, pending);
  }

  /**
   * A standby's stream goes on through a promotion, but barriers must name the timeline that their
   * changes are on.
   */
  @Override
  public List<LogEvent> poll() {
    Open stream = requireNonNull(open);
    List<LogEvent> events = stream.log().poll();
    if (stream.timelineProbe() != null
        && !events.isEmpty()
        && Server.identify(stream.timelineProbe()).timeline() != stream.timeline()) {
      throw SluiceException.retriable("The standby has moved to a new timeline");
    }
    return events;
  }

  @Override
  public void close() {
    sessions.forEach(Session::close);
  }

  private Session connect() {
    Session session = Session.openForReplication(config.settings().dsn(), config.streamName());
    sessions.add(session);
    return session;
  }

  private ResumePoint start(Session replication, Optional<ResumePoint> handedOver) {
    Session creator = context.catalog().get();
    creator.execute("set lock_timeout = 0");
    firstEver =
        !Publisher.publicationExists(creator, config)
            && Slot.find(creator, config.slot()).isEmpty();
    Future<?> watching =
        context
            .helpers()
            .schedule(
                1000,
                () ->
                    slotWatch
                        .creationWait(context.observer().get(), creator.backend())
                        .ifPresent(context.bulletin()::post));
    ResumePoint start =
        new StartingPoint(config, creator, replication).find(handedOver, storedOffset);
    watching.cancel(false);
    context.catalog().release();
    return start;
  }

  /**
   * Reading the offset is most of what an idle run would do, so it is read only if it can be ahead.
   */
  private void confirmStored(LogStream log) {
    if (context
        .checkpoints()
        .safe()
        .filter(safe -> log.confirmed().before(safe.position()))
        .isPresent()) {
      storedOffset
          .get()
          .flatMap(stored -> stored.confirmableBy(context.run()))
          .ifPresent(log::confirm);
    }
  }
}

package io.pgsluice.source.run;

import io.pgsluice.failure.LogContext;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionGroup;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.emit.Bulletin;
import io.pgsluice.source.emit.Outbox;
import io.pgsluice.source.emit.RecordWriter;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.order.Sequencer;
import io.pgsluice.source.order.TableProgress;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.read.Completer;
import io.pgsluice.source.read.Lanes;
import io.pgsluice.source.slot.LogStream;
import io.pgsluice.source.slot.Publisher;
import io.pgsluice.source.slot.Server;
import io.pgsluice.source.slot.SlotWatch;
import io.pgsluice.source.table.Look;
import io.pgsluice.source.table.Topics;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One unbroken pass over the log, with its connections and helper threads. Any failure ends it. */
final class Run implements AutoCloseable {
  private static final long IDLE_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /**
   * The driver cannot wait for the log, so an idle run pauses for this part of the time that it has
   * been idle.
   */
  private static final int IDLE_PER_PAUSE = 100;

  private final String id =
      HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits(), 12);
  private final SourceConfig config;
  private final Outbox outbox;
  private final Bulletin bulletin;
  private final Supplier<Optional<ResumePoint>> storedOffset;
  private final SessionGroup readers;
  private final SessionHolder catalog;
  private final SessionHolder fetcher;
  private final Lanes lanes;
  private final SlotWatch slotWatch;
  private final ScheduledExecutorService helpers =
      Executors.newScheduledThreadPool(4, LogContext.threads("pgsluice-source-helper"));
  private final AtomicReference<RuntimeException> helperFailure = new AtomicReference<>();
  private volatile @Nullable Session replication;
  private volatile boolean closed;

  Run(
      SourceConfig config,
      Outbox outbox,
      Bulletin bulletin,
      Supplier<Optional<ResumePoint>> storedOffset) {
    this.config = config;
    this.outbox = outbox;
    this.bulletin = bulletin;
    this.storedOffset = storedOffset;
    Dsn dsn = config.settings().dsn();
    readers = new SessionGroup("slot " + config.slot());
    // Harmless: DDL that waits for a lock makes the application queue behind it.
    catalog = new SessionHolder(dsn, session -> session.execute("set lock_timeout = '100ms'"));
    fetcher =
        new SessionHolder(
            dsn,
            session -> {
              readers.join(session);
              session.execute("set default_transaction_read_only = on");
            });
    lanes = new Lanes(dsn, readers, config.settings().get(SourceConfig.MAX_CONNECTIONS));
    slotWatch = new SlotWatch(config, InstantSource.system());
  }

  /** Goes on until it fails or is closed, and then throws. */
  void stream() {
    try (Session session =
        Session.openForReplication(config.settings().dsn(), config.streamName())) {
      replication = session;
      ResumePoint start = start(session);
      LogStream log = new LogStream(session, config, start.position());
      new StartingPoint(config, catalog.get(), session).recheck(start);
      // This run has the slot, so any read that is open belongs to a run that was replaced.
      readers.endSilent(catalog.get(), Duration.ZERO);
      every(1000, log::keepAlive);
      every(2000, () -> confirmStored(log));
      follow(log, start, session.backend());
    } catch (SluiceException e) {
      throw Objects.requireNonNullElse(helperFailure.get(), e);
    }
  }

  /**
   * Reading the offset is most of what an idle run would do, so it is read only if it can be ahead.
   */
  private void confirmStored(LogStream log) {
    if (outbox
        .checkpoints()
        .safe()
        .filter(safe -> log.confirmed().before(safe.position()))
        .isPresent()) {
      storedOffset.get().flatMap(stored -> stored.confirmableBy(id)).ifPresent(log::confirm);
    }
  }

  private ResumePoint start(Session session) {
    Session creator = catalog.get();
    creator.execute("set lock_timeout = 0");
    Future<?> watching =
        schedule(
            1000,
            () ->
                slotWatch.creationWait(fetcher.get(), creator.backend()).ifPresent(bulletin::post));
    ResumePoint start =
        new StartingPoint(config, creator, session).find(outbox.checkpoints().safe(), storedOffset);
    watching.cancel(false);
    catalog.release();
    return start;
  }

  private void follow(LogStream log, ResumePoint start, int sender) {
    Topics topics =
        new Topics(
            config.prefix(),
            start.tables().stream()
                .collect(Collectors.toMap(TableProgress::table, TableProgress::topic)));
    CatalogWatcher watcher = new CatalogWatcher(catalog, new Publisher(config, topics));
    RecordWriter writer = new RecordWriter(config, outbox, InstantSource.system());
    Completer completer = new Completer(fetcher, config);
    Runnable checkSlot = () -> bulletin.post(slotWatch.check(catalog.get(), sender).orElse(""));
    Look first = watcher.first();
    long serverMillis = Server.clockMillis(catalog.get());
    // Those two put runs in order only if both were taken while this one held the slot.
    checkSlot.run();
    log.follow(first.tables());
    outbox.begin(id, start);
    Sequencer sequencer =
        new Sequencer(
            config,
            id,
            start,
            first,
            serverMillis,
            lanes,
            writer,
            watcher::lookAgain,
            InstantSource.system());
    every(
        100,
        () -> {
          lanes.giveWay(catalog);
          watcher.lookIfDue();
        });
    every(500, () -> outbox.checkpoints().advance(checkSlot));
    every(30_000, lanes::closeIdle);
    long lastActive = System.nanoTime();
    while (!closed) {
      watcher
          .takeNews()
          .ifPresent(
              look -> {
                log.follow(look.tables());
                sequencer.seen(look);
              });
      List<LogEvent> events = log.poll();
      sequencer.tick();
      completer.complete(events, sequencer::accept);
      if (!sequencer.batchIsYoung()) {
        writer.flush();
      }
      if (!events.isEmpty() || !sequencer.idle()) {
        lastActive = System.nanoTime();
      } else if (System.nanoTime() - lastActive > IDLE_AFTER_NANOS) {
        LockSupport.parkNanos(
            Math.min(LONGEST_PAUSE_NANOS, (System.nanoTime() - lastActive) / IDLE_PER_PAUSE));
      }
    }
    throw SluiceException.retriable("The task is stopping");
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until the run ends.
  private void every(long millis, Runnable job) {
    schedule(millis, job);
  }

  private Future<?> schedule(long millis, Runnable job) {
    Runnable guarded =
        () -> {
          try {
            job.run();
          } catch (RuntimeException e) {
            helperFailure.compareAndSet(null, e);
            // From here, since Kafka may be holding the run's thread up, and a server that is
            // shutting down waits for the stream to end.
            close();
          }
        };
    try {
      return helpers.scheduleWithFixedDelay(guarded, millis, millis, TimeUnit.MILLISECONDS);
    } catch (RejectedExecutionException e) {
      throw SluiceException.retriable("The task is stopping");
    }
  }

  /** From any thread. */
  @Override
  public void close() {
    closed = true;
    // Not interrupted: Connect would log that as an error of its offset store.
    helpers.shutdown();
    Optional.ofNullable(replication).ifPresent(Session::close);
    lanes.close();
    catalog.close();
    fetcher.close();
  }
}

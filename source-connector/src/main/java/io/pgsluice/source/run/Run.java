package io.pgsluice.source.run;

import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.config.SourceConfig;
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
import io.pgsluice.source.table.Look;
import io.pgsluice.source.table.Topics;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** One unbroken pass over the log, with its connections and helper threads. Any failure ends it. */
final class Run implements AutoCloseable {
  private static final long IDLE_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long IDLE_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final SourceConfig config;
  private final Outbox outbox;
  private final Supplier<Optional<ResumePoint>> storedOffset;
  private final SessionHolder catalog;
  private final SessionHolder fetcher;
  private final Lanes lanes;
  private final ScheduledExecutorService helpers =
      Executors.newScheduledThreadPool(4, job -> new Thread(job, "pgsluice-source-helper"));
  private final AtomicReference<RuntimeException> helperFailure = new AtomicReference<>();
  private volatile boolean closed;

  Run(SourceConfig config, Outbox outbox, Supplier<Optional<ResumePoint>> storedOffset) {
    this.config = config;
    this.outbox = outbox;
    this.storedOffset = storedOffset;
    Dsn dsn = config.settings().dsn();
    // Harmless: DDL that waits for a lock makes the application queue behind it.
    catalog = new SessionHolder(dsn, "set lock_timeout = '100ms'");
    fetcher = new SessionHolder(dsn, "set default_transaction_read_only = on");
    lanes = new Lanes(dsn, config.settings().get(SourceConfig.MAX_CONNECTIONS));
  }

  /** Returns only once the run is closed. */
  void stream() {
    try (Session replication =
        Session.openForReplication(config.settings().dsn(), config.streamName())) {
      Optional<ResumePoint> handedOver = outbox.rewind();
      catalog.get().execute("set lock_timeout = 0");
      ResumePoint start =
          StartingPoint.find(
              config,
              catalog.get(),
              LogStream.systemId(replication),
              () -> handedOver.or(storedOffset));
      catalog.release();
      LogStream log = new LogStream(replication, config, start.position());
      every(1000, log::keepAlive);
      every(
          2000,
          () ->
              storedOffset
                  .get()
                  .filter(stored -> stored.history().equals(start.history()))
                  .ifPresent(stored -> log.confirm(stored.position())));
      follow(log, start);
    }
  }

  private void follow(LogStream log, ResumePoint start) {
    Topics topics =
        new Topics(
            config.prefix(),
            start.tables().stream()
                .collect(Collectors.toMap(TableProgress::table, TableProgress::topic)));
    CatalogWatcher watcher = new CatalogWatcher(catalog, new Publisher(config, topics));
    RecordWriter writer = new RecordWriter(config, outbox, InstantSource.system());
    Completer completer = new Completer(fetcher, config.settings());
    String id = HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits(), 12);
    Sequencer sequencer =
        new Sequencer(config, id, start, lanes, writer, watcher::lookAgain, InstantSource.system());
    Consumer<Look> take =
        look -> {
          log.follow(look.tables());
          sequencer.seen(look);
        };
    take.accept(watcher.first());
    every(
        100,
        () -> {
          lanes.giveWay(catalog);
          watcher.lookIfDue();
        });
    every(30_000, lanes::closeIdle);
    long lastActive = System.nanoTime();
    while (!closed) {
      RuntimeException failure = helperFailure.get();
      if (failure != null) {
        throw failure;
      }
      watcher.takeNews().ifPresent(take);
      List<LogEvent> events = log.poll();
      sequencer.tick();
      completer.complete(events, sequencer::accept);
      writer.flush();
      if (!events.isEmpty() || !sequencer.idle()) {
        lastActive = System.nanoTime();
      } else if (System.nanoTime() - lastActive > IDLE_AFTER_NANOS) {
        LockSupport.parkNanos(IDLE_PAUSE_NANOS);
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The run's thread picks the failure up.
  private void every(long millis, Runnable job) {
    helpers.scheduleWithFixedDelay(
        () -> {
          try {
            job.run();
          } catch (RuntimeException e) {
            helperFailure.compareAndSet(null, e);
          }
        },
        millis,
        millis,
        TimeUnit.MILLISECONDS);
  }

  /** From any thread. */
  @Override
  public void close() {
    closed = true;
    // Not interrupted: Connect would log that as an error of its offset store.
    helpers.shutdown();
    lanes.close();
    catalog.close();
    fetcher.close();
  }
}

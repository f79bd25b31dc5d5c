package io.pgsluice.source.run;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.metrics.Metrics;
import io.pgsluice.model.Ids;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionGroup;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.ddl.Comparer;
import io.pgsluice.source.ddl.MirrorOutput;
import io.pgsluice.source.emit.Bulletin;
import io.pgsluice.source.emit.Outbox;
import io.pgsluice.source.emit.RecordWriter;
import io.pgsluice.source.order.MaskingOutput;
import io.pgsluice.source.order.Output;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.order.Sequencer;
import io.pgsluice.source.order.TableProgress;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.read.Completer;
import io.pgsluice.source.read.Lanes;
import io.pgsluice.source.read.Narrower;
import io.pgsluice.source.slot.Publisher;
import io.pgsluice.source.slot.Server;
import io.pgsluice.source.table.Finding;
import io.pgsluice.source.table.Look;
import io.pgsluice.source.table.MaskCoverage;
import io.pgsluice.source.table.Selector;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Topics;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** One unbroken pass over the log, with its connections and helper threads. Any failure ends it. */
final class Run implements AutoCloseable {
  private static final long IDLE_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /**
   * The driver cannot wait for the log, so an idle run pauses for this part of the time that it has
   * been idle.
   */
  private static final int IDLE_PER_PAUSE = 100;

  private final String id = Ids.random();
  private final SourceConfig config;
  private final Outbox outbox;
  private final Bulletin bulletin;

  private final SessionGroup readers;
  private final SessionHolder catalog;
  private final SessionHolder fetcher;
  private final SessionHolder describer;
  private final Lanes lanes;
  private final Feed feed;
  private final Helpers helpers = new Helpers(this::close);
  private volatile boolean closed;

  Run(
      SourceConfig config,
      Outbox outbox,
      Bulletin bulletin,
      Supplier<Optional<ResumePoint>> storedOffset) {
    this.config = config;
    this.outbox = outbox;
    this.bulletin = bulletin;

    Dsn dsn = config.settings().dsn();
    readers = new SessionGroup("source " + config.slot());
    // Harmless: DDL that waits for a lock makes the application queue behind it.
    Consumer<Session> impatient = session -> session.execute("set lock_timeout = '100ms'");
    catalog = new SessionHolder(dsn, impatient);
    describer = new SessionHolder(dsn, impatient.andThen(readers::join));
    fetcher =
        new SessionHolder(
            dsn,
            session -> {
              readers.join(session);
              session.execute("set default_transaction_read_only = on");
            });
    lanes = new Lanes(dsn, readers, config.settings().get(SourceConfig.MAX_CONNECTIONS));
    feed =
        config.followsLog()
            ? new SlotFeed(
                config,
                storedOffset,
                new SlotFeed.Context(
                    id,
                    catalog,
                    fetcher,
                    helpers,
                    outbox.checkpoints(),
                    bulletin,
                    outbox.metrics().own()))
            : new Lease(config, storedOffset, helpers);
  }

  /** Goes on until it fails or is closed, and then throws. */
  void stream() {
    try (feed) {
      ResumePoint start = feed.open(outbox.checkpoints().safe());
      // This run has taken over, so any read that is open belongs to a run that was replaced.
      readers.endSilent(catalog.get(), Duration.ZERO);
      if (config.capture().any()) {
        Comparer comparer = new Comparer(config, describer);
        comparer.prepare();
        helpers.every(200, comparer::compareIfDue);
      }
      follow(start);
    } catch (SluiceException e) {
      throw helpers.failure().orElse(e);
    }
  }

  private void follow(ResumePoint start) {
    CatalogWatcher watcher =
        new CatalogWatcher(catalog, new Publisher(config, selector(start)), feed, start.shapes());
    RecordWriter writer = new RecordWriter(config, outbox, InstantSource.system());
    Runnable checkHold = () -> bulletin.post(feed.check().orElse(""));
    Look first = watcher.first();
    refuseUnmatchedMasks(start, first);
    Output records = config.capture().any() ? new MirrorOutput(config, fetcher, writer) : writer;
    MaskingOutput masking = new MaskingOutput(config.masks(), records);
    note(first, masking);
    long serverMillis = Server.clockMillis(catalog.get());
    // Those two put runs in order only if both were taken while this was the only one.
    checkHold.run();

    outbox.begin(id, start);
    Sequencer sequencer =
        new Sequencer(
            config,
            id,
            masking.opened(start),
            first,
            feed.firstEver(),
            serverMillis,
            lanes,
            config.masks().any() ? masking : records,
            watcher::lookAgain,
            InstantSource.system());
    feed.follow(first.tables(), sequencer.transitions());
    helpers.every(100, lanes::giveWay);
    helpers.every(100, watcher::lookIfDue);
    helpers.every(500, () -> outbox.checkpoints().advance(checkHold));
    helpers.every(30_000, lanes::closeIdle);
    loop(watcher, sequencer, writer, masking);
  }

  private void loop(
      CatalogWatcher watcher, Sequencer sequencer, RecordWriter writer, MaskingOutput masking) {
    Completer completer = new Completer(fetcher, config);
    Narrower narrower = new Narrower(fetcher, sequencer::accept);
    long lastActive = System.nanoTime();
    while (!closed) {
      for (Optional<Look> news = watcher.takeNews(); news.isPresent(); news = watcher.takeNews()) {
        note(news.get(), masking);
        sequencer.seen(news.get());
        feed.follow(news.get().tables(), sequencer.transitions());
      }
      List<LogEvent> events = feed.poll();
      sequencer.tick();
      completer.complete(events, narrower::accept);
      narrower.flush();
      if (!events.isEmpty() && events.get(events.size() - 1) instanceof LogEvent.Unsure unsure) {
        watcher.verify(unsure);
      }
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

  private Selector selector(ResumePoint start) {
    return new Selector(
        config,
        new Topics(
            config.prefix(),
            start.tables().stream()
                .collect(Collectors.toMap(TableProgress::table, TableProgress::topic))),
        start.server()
            + ":"
            + catalog.get().text("select oid from pg_database where datname = current_database()"),
        start.restrictions(this::isSameTable));
  }

  private boolean isSameTable(TableName name, long oid) {
    return catalog
        .get()
        .test(
            "select true from pg_class c join pg_namespace n on n.oid = relnamespace where (c.oid,"
                + " nspname, relname) = (?::int8::oid, ?, ?)",
            oid,
            name.schema(),
            name.name());
  }

  /** If nothing is remembered, what a rule is meant for may have another name by now. */
  private void refuseUnmatchedMasks(ResumePoint start, Look first) {
    List<Finding> unmatched =
        start.remembersMasks() ? List.of() : MaskCoverage.unmatched(config, first.tables());
    if (!unmatched.isEmpty()) {
      throw SluiceException.fatal(unmatched.get(0).setting() + ": " + unmatched.get(0).text());
    }
  }

  private void note(Look look, MaskingOutput masking) {
    if (config.masks().any()) {
      masking.seen(look);
    }
    bulletin.withhold(look.tables());
    Metrics metrics = outbox.metrics();
    metrics.keepOnly(look.tables().stream().map(SourceTable::name).toList());
    metrics
        .own()
        .set(
            "withheld_columns",
            look.tables().stream()
                .mapToInt(table -> table.selection().masking().withheld().size())
                .sum());
  }

  /** From any thread. */
  @Override
  public void close() {
    closed = true;
    helpers.stop();
    feed.close();
    lanes.close();
    catalog.close();
    fetcher.close();
    describer.close();
  }
}

package io.pgsluice.source.read;

import io.pgsluice.failure.LogContext;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.metrics.Traces;
import io.pgsluice.model.Key;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Row;
import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionGroup;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.slot.Watermark;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The connections on which tables are read. */
public final class Lanes implements TableReader, AutoCloseable {
  /**
   * Each chunk describes its table, which must be neither planned anew nor a scan of the catalog.
   */
  private static final String SETUP =
      """
      set lock_timeout = '500ms'; set enable_sort = off; set max_parallel_workers_per_gather = 0;
      set plan_cache_mode = force_generic_plan; set enable_hashjoin = off; set enable_mergejoin = off\
      """;

  private static final long PIECE_WEIGHT = 2 << 20;

  private final List<SessionHolder> holders;
  private final ConcurrentLinkedDeque<SessionHolder> idle;

  /** A scan's own transaction cannot take a watermark, which may write. */
  private final SessionHolder marker;

  /** Of its own, so that giving way waits for no other work. */
  private final SessionHolder observer;

  private final ScheduledExecutorService threads;
  private final StandbyTransactions standby = new StandbyTransactions();
  private final LongQueries running = new LongQueries();

  public Lanes(Dsn dsn, SessionGroup group, int count) {
    Consumer<Session> setup =
        session -> {
          group.join(session);
          session.execute(SETUP);
        };
    holders = Stream.generate(() -> new SessionHolder(dsn, setup)).limit(count).toList();
    idle = new ConcurrentLinkedDeque<>(holders);
    marker = new SessionHolder(dsn, session -> {});
    observer = new SessionHolder(dsn, session -> {});
    // Another thread may close the lanes while the run still asks for rows.
    threads =
        new ScheduledThreadPoolExecutor(
            count, LogContext.threads("pgsluice-lane"), new ThreadPoolExecutor.DiscardPolicy());
  }

  @Override
  public CompletableFuture<Writers> writers(SourceTable table, boolean pause) {
    return submit(
        table,
        pause ? 100 : 0,
        lane ->
            lane.get().standby()
                ? standby.writers(lane.get())
                : Writers.onPrimary(lane.get(), table));
  }

  @Override
  public CompletableFuture<Survey> survey(SourceTable table, int chunkRows) {
    return submit(table, 0, lane -> new Surveyor(lane.get(), table).survey(chunkRows));
  }

  @Override
  public CompletableFuture<LastKey> lastKey(SourceTable table) {
    return submit(
        table,
        0,
        lane ->
            new LastKey(
                inSnapshot(
                    lane.get(),
                    table,
                    snapshot -> key(lane.get(), table, new TableQueries(table).lastKey())),
                watermark(lane, table)));
  }

  @Override
  public CompletableFuture<Optional<Key>> boundary(SourceTable table, KeyRange range, int rows) {
    return submit(
        table,
        0,
        lane ->
            inSnapshot(
                lane.get(),
                table,
                snapshot -> key(lane.get(), table, new TableQueries(table).boundary(range, rows))));
  }

  @Override
  public CompletableFuture<Chunk> range(SourceTable table, KeyRange range) {
    return submit(table, 0, lane -> chunk(lane, table, new TableQueries(table).range(range)));
  }

  @Override
  public CompletableFuture<Chunk> keys(SourceTable table, List<Key> keys) {
    return submit(table, 0, lane -> chunk(lane, table, new TableQueries(table).keys(keys)));
  }

  @Override
  public Scan scan(SourceTable table) {
    Scan scan = new Scan();
    schedule(
        table,
        0,
        scan.end(),
        lane -> {
          Session session = lane.get();
          running.onGivingWay(session, () -> scan.abort("another session needs its lock"));
          try {
            inSnapshot(
                session,
                table,
                snapshot -> {
                  session.execute("set local enable_sort = on");
                  scan.start().complete(new Scan.Start(snapshot, scanWatermark(table)));
                  return Traces.span(
                      "read",
                      "table",
                      table.name().toString(),
                      Long::longValue,
                      () -> pass(session, table, scan));
                });
          } catch (SluiceException e) {
            // Pieces may be out already, so this snapshot cannot be taken again.
            throw e.lockTimedOut() && scan.start().isDone()
                ? new ReadAborted("the table was locked")
                : e;
          }
          return true;
        });
    return scan;
  }

  public void giveWay() {
    running.giveWay(observer);
  }

  /** Frees the connections that no read needs now. */
  public synchronized void closeIdle() {
    marker.release();
    for (SessionHolder lane : holders) {
      if (idle.remove(lane)) {
        lane.release();
        idle.addLast(lane);
      }
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    holders.forEach(SessionHolder::close);
    marker.close();
    observer.close();
  }

  private Chunk chunk(SessionHolder lane, SourceTable table, String query) {
    return Traces.span(
        "read",
        "table",
        table.name().toString(),
        chunk -> chunk.rows().size(),
        () -> fetch(lane, table, query));
  }

  private Chunk fetch(SessionHolder lane, SourceTable table, String query) {
    Session session = lane.get();
    RowBuffer buffer = new RowBuffer(Chunk.MAX_WEIGHT);
    Snapshot snapshot =
        inSnapshot(
            session,
            table,
            taken -> {
              session.copyOut(query, table.definition().columns().size(), buffer);
              return taken;
            });
    long weight = buffer.weight();
    return new Chunk(
        snapshot, watermark(lane, table), buffer.drain(), weight, weight < Chunk.MAX_WEIGHT);
  }

  /** Returns how many rows it has read. */
  private static long pass(Session session, SourceTable table, Scan scan) {
    RowBuffer piece = new RowBuffer(PIECE_WEIGHT);
    LongAdder rows = new LongAdder();
    Predicate<Row> wantsMore =
        row -> {
          rows.increment();
          return piece.test(row) || scan.offer(piece.drain());
        };
    if (session.copyOut(
        new TableQueries(table).all(), table.definition().columns().size(), wantsMore)) {
      scan.offer(piece.drain());
    }
    return rows.sum();
  }

  private static Optional<Key> key(Session session, SourceTable table, String query) {
    RowBuffer buffer = new RowBuffer(Long.MAX_VALUE);
    session.copyOut(query, table.orderColumns().size(), buffer);
    return buffer.drain().stream()
        .findFirst()
        .map(
            row ->
                new Key(
                    IntStream.range(0, row.size())
                        .mapToObj(
                            i -> Optional.ofNullable(row.cell(i)).orElseThrow(table::faultyKey))
                        .toList()));
  }

  private <T> T inSnapshot(Session session, SourceTable table, Function<Snapshot, T> work) {
    return new TableAccess(session, table).read(standby, work);
  }

  private synchronized Lsn scanWatermark(SourceTable table) {
    return watermark(marker, table);
  }

  private static Lsn watermark(SessionHolder lane, SourceTable table) {
    return table.followsLog() ? Watermark.now(lane.get()) : Lsn.ZERO;
  }

  private <T> CompletableFuture<T> submit(
      SourceTable table, long delayMillis, Function<SessionHolder, T> job) {
    CompletableFuture<T> result = new CompletableFuture<>();
    schedule(table, delayMillis, result, job);
    return result;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the result.
  private <T> void schedule(
      SourceTable table,
      long delayMillis,
      CompletableFuture<T> result,
      Function<SessionHolder, T> job) {
    threads.schedule(
        () -> {
          SessionHolder lane = idle.pollFirst();
          if (lane == null) {
            schedule(table, 1, result, job);
            return;
          }
          try {
            if (!result.isDone()
                && !running.run(lane.get(), () -> result.complete(job.apply(lane)))) {
              schedule(table, 500, result, job);
            }
          } catch (SluiceException e) {
            if (e.lockTimedOut()) {
              schedule(table, 500, result, job);
            } else {
              // A view can fail in the same ways with no change that a look would find.
              result.completeExceptionally(
                  e.catalogMoved() && table.followsLog()
                      ? new ReadAborted(e.reason())
                      : e.during("Cannot read " + table.name()));
            }
          } catch (RuntimeException | Error e) {
            result.completeExceptionally(e);
          } finally {
            idle.addFirst(lane);
          }
        },
        delayMillis,
        TimeUnit.MILLISECONDS);
  }
}

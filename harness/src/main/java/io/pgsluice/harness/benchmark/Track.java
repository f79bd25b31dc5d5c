package io.pgsluice.harness.benchmark;

import static org.awaitility.Awaitility.await;

import io.pgsluice.harness.stack.Cluster;
import io.pgsluice.harness.stack.LocalPostgres;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.harness.trial.Verdict;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;

/** A fresh stack, on which one contender is timed. */
final class Track implements AutoCloseable {
  private static final Duration SAMPLE = Duration.ofMillis(500);
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  /** Comparing takes CPU from a contender that is still at work, so it waits for a lull. */
  private static final double LULL_CORES = 0.35;

  private final Stack stack;
  private final LocalPostgres source;
  private final LocalPostgres target;
  private int databases;

  Track(Cluster cluster) {
    stack = Stack.start(cluster);
    source = tuned(stack.newServer("logical"));
    target = tuned(stack.newServer("replica"));
  }

  /** Fills a new database, and hands it over for as long as the job takes. */
  void on(Contender contender, Scenario scenario, Consumer<Replication> job) {
    String name = "bench" + ++databases;
    try (Replication replication =
        new Replication(stack.kafka(), source.address(), target.address(), name)
            .patience(PATIENCE)) {
      write(replication, scenario.tables() + scenario.fill());
      replication.source().execute("vacuum analyze");
      job.accept(replication);
      contender.stop(replication);
    }
    Stream.of(source, target)
        .forEach(
            server ->
                server.address().execute("postgres", "drop database " + name + " with (force)"));
  }

  /** New databases, with a target whose log can be decoded too. */
  Replication reversible() {
    return new Replication(
            stack.kafka(),
            source.address(),
            tuned(stack.newServer("logical")).address(),
            "bench" + ++databases)
        .patience(PATIENCE);
  }

  /** Ends with a commit that is flushed, so that all of it can be streamed. */
  static void write(Replication replication, String sql) {
    replication.source().execute("set synchronous_commit = off");
    replication.source().execute(sql);
    replication
        .source()
        .execute("reset synchronous_commit; select pg_logical_emit_message(true, '', '')");
  }

  /** Times from {@code begin} to the commit that makes the target equal. */
  Timing time(
      String work, Contender contender, Replication replication, long rows, Runnable begin) {
    Checksums checksums = new Checksums(replication);
    replication.source().execute("checkpoint");
    replication.target().execute("checkpoint");
    int collections = stack.kafka().worker().heapHistory().size();
    long stored = storedBytes(replication);
    Supplier<Cpu> meter = meter(replication);
    Cpu cpu;
    Duration took;
    try (CommitLog commits = new CommitLog(replication.newTargetSession())) {
      Instant started = Instant.now();
      begin.run();
      do {
        cpu = awaitLull(replication, meter);
        Verdict.require(
            started.plus(PATIENCE).isAfter(Instant.now()),
            "The target of " + contender.name() + " never became equal");
      } while (!checksums.equal());
      took = Duration.between(started, checksums.arrival(commits));
    }
    return new Timing(
        work,
        contender.name(),
        rows,
        took.toMillis() / 1000.0,
        cpu,
        stack.kafka().worker().heapHistory().stream()
            .skip(collections)
            .max(Integer::compare)
            .orElse(0),
        storedBytes(replication) - stored);
  }

  /** Tells the CPU time from now on, without that of the benchmark's own queries. */
  Supplier<Cpu> meter(Replication replication) {
    Set<Long> own =
        Set.of((long) replication.source().backend(), (long) replication.target().backend());
    List<CpuMeter> parts =
        Stream.of(
                source.process(),
                stack.kafka().worker().process(),
                stack.kafka().brokerProcess(),
                target.process())
            .map(process -> CpuMeter.of(process, own))
            .toList();
    return () ->
        new Cpu(
            parts.get(0).seconds(),
            parts.get(1).seconds(),
            parts.get(2).seconds(),
            parts.get(3).seconds());
  }

  long storedBytes(Replication replication) {
    return stack.kafka().storedBytes(replication.name() + ".");
  }

  Path binaries() {
    return stack.binaries();
  }

  Admin admin() {
    return stack.kafka().admin();
  }

  CpuMeter workerCompilers() {
    return CpuMeter.ofCompilers(stack.kafka().worker().process());
  }

  @Override
  public void close() {
    stack.close();
  }

  /** A lull in which the target is idle too, and not waiting for its disk. */
  private static Cpu awaitLull(Replication replication, Supplier<Cpu> meter) {
    AtomicReference<Cpu> last = new AtomicReference<>(meter.get());
    return await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollInterval(SAMPLE)
        .until(
            meter::get,
            now ->
                now.total() - last.getAndSet(now).total() < LULL_CORES * SAMPLE.toMillis() / 1000
                    && settled(replication));
  }

  private static boolean settled(Replication replication) {
    replication.checkRunning();
    return !replication
        .target()
        .test(
            "select true from pg_stat_activity where backend_xid is not null and backend_type <>"
                + " 'autovacuum worker'");
  }

  private static LocalPostgres tuned(LocalPostgres server) {
    Stream.of(
            "shared_buffers = '1GB'",
            "checkpoint_timeout = '1h'",
            "track_commit_timestamp = on",
            "wal_retrieve_retry_interval = '100ms'")
        .forEach(setting -> server.address().execute("postgres", "alter system set " + setting));
    server.shutDown();
    server.start();
    return server;
  }
}

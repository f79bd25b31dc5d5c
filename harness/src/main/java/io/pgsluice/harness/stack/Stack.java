package io.pgsluice.harness.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Kafka, Connect and Postgres servers in a temporary folder. All of it is stopped and removed when
 * the JVM ends, on Ctrl-C too.
 */
public final class Stack implements AutoCloseable {
  private final Deque<Runnable> cleanups = new ArrayDeque<>();
  private final Map<String, Postgres> shared = new HashMap<>();
  private final Path folder;
  private final Kafka kafka;
  private @Nullable Path binaries;

  private Stack(Cluster cluster) throws IOException {
    folder = Disk.temporaryFolder();
    cleanups.push(() -> Disk.deleteTree(folder));
    kafka = new Kafka(folder.resolve("kafka"), cluster);
    cleanups.push(kafka::stop);
  }

  public static Stack start() {
    return start(1, false);
  }

  public static Stack start(int workers, boolean exactlyOnce) {
    return start(new Cluster(workers, exactlyOnce, true, Cluster.SMALL_HEAP_MIB, List.of()));
  }

  public static Stack start(Cluster cluster) {
    try {
      Stack stack = new Stack(cluster);
      Runtime.getRuntime().addShutdownHook(new Thread(stack::close));
      // Held while starting, so that an early Ctrl-C waits for what is being started and then stops
      // it.
      synchronized (stack) {
        stack.kafka.start(cluster.exactlyOnce());
      }
      return stack;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Kafka kafka() {
    return kafka;
  }

  public Postgres source() {
    return shared("logical");
  }

  public Postgres target() {
    return shared("replica");
  }

  /** A server of its own, for whoever means to stop it. It is never a container. */
  public LocalPostgres newServer(String walLevel) {
    return newServer(binaries(), walLevel);
  }

  /** The same, of another version. */
  public synchronized LocalPostgres newServer(Path programs, String walLevel) {
    LocalPostgres server =
        new LocalPostgres(programs, folder.resolve("postgres" + cleanups.size()), walLevel);
    cleanups.push(server::close);
    server.create();
    return server;
  }

  /** Only the loss of the machine would show the difference. */
  private static Postgres hasty(Postgres server) {
    server.execute("postgres", "alter system set fsync = off");
    server.execute("postgres", "select pg_reload_conf()");
    return server;
  }

  /** The folder of Postgres' programs. */
  public synchronized Path binaries() {
    try {
      binaries = binaries == null ? PostgresBinaries.find(folder) : binaries;
      return binaries;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized Postgres shared(String walLevel) {
    return shared.computeIfAbsent(
        walLevel,
        level ->
            PostgresBinaries.chosen().isEmpty() && ContainerPostgres.available()
                ? ContainerPostgres.start(level, cleanups::push)
                : hasty(newServer(level).address()));
  }

  @Override
  public synchronized void close() {
    while (!cleanups.isEmpty()) {
      try {
        cleanups.pop().run();
      } catch (RuntimeException e) {
        System.err.println("Could not clean up: " + e.getMessage());
      }
    }
  }
}

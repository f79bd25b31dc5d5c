package io.pgsluice.harness.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * The whole stack, in a temporary folder. It is stopped and removed when the JVM ends, on Ctrl-C
 * too.
 */
public record Stack(Postgres source, Postgres target, Kafka kafka) {

  public static Stack start() {
    Deque<Runnable> cleanups = new ArrayDeque<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(cleanups)));
    // Held while starting, so that an early Ctrl-C waits for what is being started and then stops
    // it.
    synchronized (cleanups) {
      try {
        return start(cleanups);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static Stack start(Deque<Runnable> cleanups) throws IOException {
    Path folder =
        Files.createTempDirectory(
            "pgsluice-",
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxr-xr-x")));
    cleanups.push(() -> Disk.deleteTree(folder));
    Path binaries =
        PostgresBinaries.chosen().isEmpty() && ContainerPostgres.available()
            ? null
            : PostgresBinaries.find(folder);
    List<Postgres> servers = new ArrayList<>();
    for (String walLevel : List.of("logical", "replica")) {
      Postgres server =
          binaries == null
              ? ContainerPostgres.start(walLevel)
              : new LocalPostgres(binaries, folder.resolve(walLevel)).start(walLevel);
      cleanups.push(server.stop());
      servers.add(server);
    }
    Kafka kafka = new Kafka(folder.resolve("kafka"));
    cleanups.push(kafka::stop);
    kafka.start();
    return new Stack(servers.get(0), servers.get(1), kafka);
  }

  private static void cleanUp(Deque<Runnable> cleanups) {
    synchronized (cleanups) {
      for (Runnable cleanup : cleanups) {
        try {
          cleanup.run();
        } catch (RuntimeException e) {
          System.err.println("Could not clean up: " + e.getMessage());
        }
      }
    }
  }
}

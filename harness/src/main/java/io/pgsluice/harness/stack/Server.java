package io.pgsluice.harness.stack;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Somebody else's program, which runs until it is closed or the JVM ends. */
public final class Server implements AutoCloseable {
  private final Process process;

  /** Returns once that address answers. */
  public Server(List<String> command, Path log, String readyUri) {
    try {
      process =
          new ProcessBuilder(command)
              .directory(Disk.write(log, "").resolveSibling(".").toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    await()
        .atMost(Duration.ofMinutes(2))
        .failFast(
            () -> {
              if (!process.isAlive()) {
                throw new AssertionError(command.get(0) + " ended:\n" + Disk.read(log));
              }
            })
        .ignoreExceptions()
        .untilAsserted(() -> Http.get(readyUri));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}

package io.pgsluice.harness.stack;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A pooler in front of one of the stack's servers. */
public final class PgBouncer implements AutoCloseable {
  private static final Path PROGRAM = Path.of("/usr/sbin/pgbouncer");

  private final int port = Ports.free();
  private final Path folder;
  private final Process process;

  public PgBouncer(Postgres server, String mode) {
    try {
      folder = Disk.temporaryFolder();
      Disk.write(folder.resolve("users"), "\"postgres\" \"" + Postgres.PASSWORD + "\"\n");
      Disk.write(
          folder.resolve("pgbouncer.ini"),
          """
          [databases]
          * = host=%s port=%d
          [pgbouncer]
          listen_addr = 127.0.0.1
          listen_port = %d
          unix_socket_dir =
          auth_type = trust
          auth_file = users
          pool_mode = %s
          ignore_startup_parameters = extra_float_digits
          """
              .formatted(server.host(), server.port(), port, mode));
      process =
          new ProcessBuilder(
                  LocalPostgres.unprivileged(
                      List.of(PROGRAM.toString(), "--quiet", "pgbouncer.ini")))
              .directory(folder.toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    await()
        .ignoreExceptions()
        .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
  }

  public static boolean installed() {
    return Files.isExecutable(PROGRAM);
  }

  public Postgres address() {
    return new Postgres("127.0.0.1", port);
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
    Disk.deleteTree(folder);
  }
}

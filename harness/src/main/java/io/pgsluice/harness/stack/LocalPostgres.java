package io.pgsluice.harness.stack;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Postgres from binaries on this machine, which can be stopped, copied and promoted. */
public final class LocalPostgres implements AutoCloseable {
  /** Postgres refuses to run as root. */
  private static final String UNPRIVILEGED = "nobody";

  private final Path binaries;
  private final Path folder;
  private final int port = Ports.free();
  private final String walLevel;
  private volatile boolean running;

  LocalPostgres(Path binaries, Path folder, String walLevel) {
    this.binaries = binaries;
    this.folder = folder;
    this.walLevel = walLevel;
  }

  /** Makes a new cluster, and starts it. */
  public void create() {
    Path password = Disk.write(folder.resolve("password"), Postgres.PASSWORD);
    if (root()) {
      Command.run(folder, List.of("chown", UNPRIVILEGED, "."));
    }
    delete("data");
    run(
        "initdb",
        "-D",
        "data",
        "-U",
        "postgres",
        "-A",
        "scram-sha-256",
        "--pwfile",
        password.toString(),
        "-E",
        "UTF8",
        "--locale=C",
        "--no-sync");
    start();
  }

  /** From now on every role but postgres needs TLS, a certificate in its name, and its password. */
  public void requireTls(Certificates certificates) {
    certificates.issue("server");
    for (String file : List.of("server.crt", "server.key", "ca.crt")) {
      Command.run(
          folder,
          Stream.concat(
                  root() ? Stream.of("install", "-o", UNPRIVILEGED) : Stream.of("install"),
                  Stream.of("-m", "600", certificates.folder().resolve(file).toString(), "data"))
              .toList());
    }
    Disk.write(
        folder.resolve("data/pg_hba.conf"),
"""
host all postgres 127.0.0.1/32 scram-sha-256
hostssl all all 127.0.0.1/32 scram-sha-256 clientcert=verify-full
""");
    Disk.write(folder.resolve("data/postgresql.auto.conf"), "ssl = on\nssl_ca_file = 'ca.crt'\n");
    shutDown();
    start();
  }

  public Postgres address() {
    return new Postgres("127.0.0.1", port);
  }

  public ProcessHandle process() {
    String pid = Disk.read(folder.resolve("data/postmaster.pid")).lines().findFirst().orElseThrow();
    return ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
  }

  public void start() {
    running = true;
    run(
        "pg_ctl",
        "start",
        "-w",
        "-t",
        "300",
        "-D",
        "data",
        "-l",
        "postgres.log",
        "-o",
        "-p "
            + port
            + " -h 127.0.0.1 -k '' -c "
            + String.join(" -c ", Postgres.settings(walLevel)));
  }

  /** Stops it with no checkpoint, so that it recovers as from a crash. */
  public void crash() {
    stop("immediate");
  }

  /** A fast shutdown, which waits for replication streams. */
  public void shutDown() {
    stop("fast");
  }

  /** Copies its files, with the server stopped meanwhile. */
  public void backUp() {
    shutDown();
    delete("backup");
    Command.run(folder, List.of("cp", "-a", "data", "backup"));
    start();
  }

  /** Goes back to {@link #backUp}. */
  public void restore() {
    crash();
    delete("data");
    Command.run(folder, List.of("cp", "-a", "backup", "data"));
    start();
  }

  /**
   * Replaces its data with a standby of the primary, which streams through the slot {@code
   * standby}.
   */
  public void follow(LocalPostgres primary) {
    crash();
    delete("data");
    run(
        "pg_basebackup",
        "-D",
        "data",
        "-d",
        primary.address().dsn("postgres"),
        "-R",
        "-C",
        "-S",
        "standby",
        "-c",
        "fast",
        "--no-sync");
    start();
  }

  @Override
  public void close() {
    if (running) {
      crash();
    }
  }

  /** Runs a program as the role that the server runs as. */
  static List<String> unprivileged(List<String> command) {
    return Stream.concat(
            root() ? Stream.of("runuser", "-u", UNPRIVILEGED, "--") : Stream.empty(),
            command.stream())
        .toList();
  }

  private void stop(String mode) {
    run("pg_ctl", "stop", "-w", "-t", "30", "-D", "data", "-m", mode);
    running = false;
  }

  private void delete(String name) {
    if (Files.exists(folder.resolve(name))) {
      Disk.deleteTree(folder.resolve(name));
    }
  }

  private void run(String program, String... arguments) {
    Command.run(
        folder,
        unprivileged(
            Stream.concat(Stream.of(binaries.resolve(program).toString()), Stream.of(arguments))
                .toList()));
  }

  private static boolean root() {
    return System.getProperty("user.name").equals("root");
  }
}

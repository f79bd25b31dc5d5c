package io.pgsluice.harness.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Postgres from binaries on this machine. */
record LocalPostgres(Path binaries, Path folder) {
  /** Postgres refuses to run as root. */
  private static final String UNPRIVILEGED = "nobody";

  Postgres start(String walLevel) throws IOException {
    Path password = Disk.write(folder.resolve("password"), Postgres.PASSWORD);
    if (root()) {
      Files.setOwner(
          folder,
          folder
              .getFileSystem()
              .getUserPrincipalLookupService()
              .lookupPrincipalByName(UNPRIVILEGED));
    }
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
    int port = Ports.free();
    run(
        "pg_ctl",
        "start",
        "-w",
        "-D",
        "data",
        "-l",
        "postgres.log",
        "-o",
        "-p "
            + port
            + " -h 127.0.0.1 -k '' -c "
            + String.join(" -c ", Postgres.settings(walLevel)));
    return new Postgres(
        "127.0.0.1", port, () -> run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate"));
  }

  private void run(String program, String... arguments) {
    List<String> command =
        new ArrayList<>(root() ? List.of("runuser", "-u", UNPRIVILEGED, "--") : List.of());
    command.add(binaries.resolve(program).toString());
    command.addAll(List.of(arguments));
    Command.run(folder, command);
  }

  private static boolean root() {
    return System.getProperty("user.name").equals("root");
  }
}

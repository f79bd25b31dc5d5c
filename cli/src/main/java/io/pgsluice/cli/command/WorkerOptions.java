package io.pgsluice.cli.command;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.connect.Endpoint;
import io.pgsluice.cli.report.Terminal;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/**
 * Which Connect cluster. Credentials come from the environment, where other users do not see them.
 */
final class WorkerOptions {
  @Option(
      names = "--connect",
      paramLabel = "URL",
      description =
          "The Connect worker. Default: PGSLUICE_CONNECT, or http://localhost:8083. To log in, set"
              + " PGSLUICE_CONNECT_USER to user:password, or PGSLUICE_CONNECT_TOKEN.")
  private Optional<String> address = Optional.empty();

  @Option(
      names = "--ca-cert",
      paramLabel = "FILE",
      description =
          "PEM certificates to trust for the worker. Default: PGSLUICE_CA_CERT, or Java's own.")
  private Optional<Path> authorities = Optional.empty();

  ConnectClient client(Terminal terminal) {
    return new ConnectClient(
        Endpoint.of(
            address.or(() -> terminal.variable("PGSLUICE_CONNECT")).orElse("http://localhost:8083"),
            terminal.variable("PGSLUICE_CONNECT_USER"),
            terminal.variable("PGSLUICE_CONNECT_TOKEN"),
            authorities.or(() -> terminal.variable("PGSLUICE_CA_CERT").map(Path::of))));
  }
}

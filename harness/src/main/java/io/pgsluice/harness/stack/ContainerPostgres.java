package io.pgsluice.harness.stack;

import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Postgres in Docker. */
final class ContainerPostgres {
  private ContainerPostgres() {}

  static boolean available() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  static Postgres start(String walLevel) {
    PostgreSQLContainer container =
        new PostgreSQLContainer("postgres:18")
            .withUsername("postgres")
            .withPassword(Postgres.PASSWORD)
            .withDatabaseName("postgres");
    container.setCommand("postgres -c " + String.join(" -c ", Postgres.settings(walLevel)));
    container.start();
    return new Postgres(container.getHost(), container.getFirstMappedPort(), container::stop);
  }
}

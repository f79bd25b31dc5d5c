package io.pgsluice.harness.stack;

import java.util.function.Consumer;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Postgres in Docker. */
final class ContainerPostgres {
  private ContainerPostgres() {}

  static boolean available() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  static Postgres start(String walLevel, Consumer<Runnable> cleanups) {
    PostgreSQLContainer container =
        new PostgreSQLContainer("postgres:18")
            .withUsername("postgres")
            .withPassword(Postgres.PASSWORD)
            .withDatabaseName("postgres");
    container.setCommand("postgres -c " + String.join(" -c ", Postgres.settings(walLevel)));
    container.start();
    cleanups.accept(container::stop);
    return new Postgres(container.getHost(), container.getFirstMappedPort());
  }
}

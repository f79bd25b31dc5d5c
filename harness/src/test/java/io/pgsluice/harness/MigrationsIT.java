package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.Dumps;
import io.pgsluice.harness.stack.Postgres;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.trial.Migrations;
import io.pgsluice.harness.trial.Mirrors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Whole migrations under load. */
@Isolated
class MigrationsIT {
  @Test
  void randomChangesAmongWritesAndAKillEndEqual() {
    assertThat(Migrations.run(TestStack.STACK, 1, 3)).isGreaterThan(20);
  }

  @Test
  void mirrorEndsTheSameAfterRandomDdlAndAKill() {
    assumeTrue(
        Dumps.available(TestStack.STACK.binaries()), "These binaries of Postgres have no pg_dump");
    assertThat(Mirrors.run(TestStack.STACK, 1, 2)).isGreaterThan(40);
  }

  @Test
  void flywayMigratesUnderPgbenchAndNoStatementFails() {
    Path pgbench = TestStack.STACK.binaries().resolve("pgbench");
    assumeTrue(Files.exists(pgbench), "These binaries of Postgres have no pgbench");
    try (Replication replication = TestStack.replication("select")) {
      Postgres server = replication.sourceServer();
      String dsn = server.dsn(replication.name());
      Command.run(Checkout.root(), List.of(pgbench.toString(), "-iq", dsn));
      replication
          .source()
          .execute(
              "delete from pgbench_accounts where aid > 20000; alter table pgbench_history replica"
                  + " identity full");
      replication.start();
      replication.awaitEqual();
      FluentConfiguration flyway =
          Flyway.configure()
              .locations("flyway")
              .baselineOnMigrate(true)
              .baselineVersion("0")
              .dataSource(
                  "jdbc:postgresql://"
                      + server.host()
                      + ":"
                      + server.port()
                      + "/"
                      + replication.name(),
                  "postgres",
                  Postgres.PASSWORD);
      AtomicBoolean done = new AtomicBoolean();
      // A client whose statement fails ends pgbench with an error.
      CompletableFuture<Void> load =
          CompletableFuture.runAsync(
              () -> {
                while (!done.get()) {
                  Command.run(
                      Checkout.root(),
                      List.of(pgbench.toString(), "-n", "-c4", "-R200", "-T4", dsn));
                }
              },
              job -> new Thread(job).start());
      try {
        for (int step = 1; step <= 10; step++) {
          String before = replication.source().text("select count(*) + 40 from pgbench_history");
          replication.eventually(
              () -> {
                load.getNow(null);
                assertThat(
                        replication
                            .source()
                            .test("select count(*) > ?::int from pgbench_history", before))
                    .isTrue();
              });
          assertThat(flyway.target("" + step).load().migrate().migrationsExecuted).isOne();
        }
      } finally {
        done.set(true);
      }
      load.join();
      replication.awaitEqual();
    }
  }
}

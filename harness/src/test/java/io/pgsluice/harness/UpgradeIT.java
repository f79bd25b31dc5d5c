package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Command;
import io.pgsluice.harness.stack.LocalPostgres;
import io.pgsluice.harness.stack.Postgres;
import io.pgsluice.harness.stack.Replication;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Moves an application to a mirror. {@code OLD_PG_BIN} gives the source an older Postgres. */
class UpgradeIT {
  @Test
  void applicationGoesOnAtTheTargetWithItsOwnRole() {
    Path binaries = TestStack.STACK.binaries();
    assumeTrue(
        Files.exists(binaries.resolve("pgbench")), "These binaries of Postgres have no pgbench");
    try (LocalPostgres old =
            TestStack.STACK.newServer(
                Optional.ofNullable(System.getenv("OLD_PG_BIN")).map(Path::of).orElse(binaries),
                "logical");
        Replication mirror =
            TestStack.replication(old.address(), TestStack.STACK.target(), "select")) {
      String role = mirror.name() + "_app";
      mirror
          .source()
          .execute(
              "create role "
                  + role
                  + " login password 'hush'; grant create on schema public to "
                  + role);
      pgbench(mirror.sourceServer(), mirror, "-iq", "--foreign-keys");
      mirror
          .source()
          .execute(
              "alter table pgbench_history add id bigserial primary key, add n int generated always"
                  + " as identity unique");
      mirror.useExample("mirror");
      mirror.setSource("roles.passwords=true");
      AtomicBoolean done = new AtomicBoolean();
      CompletableFuture<Void> load =
          CompletableFuture.runAsync(
              () -> {
                while (!done.get()) {
                  pgbench(mirror.sourceServer(), mirror, "-n", "-c4", "-R200", "-T2");
                }
              },
              job -> new Thread(job).start());
      try {
        mirror.start();
        TestStack.awaitRows(
            mirror, "select count(*) from pg_constraint where contype = 'f'", "(5)");
        String seen = mirror.source().text("select max(id) + 300 from pgbench_history");
        TestStack.awaitRows(mirror, "select max(id) > " + seen + " from pgbench_history", "(t)");
      } finally {
        done.set(true);
      }
      load.join();
      TestStack.awaitMirrored(mirror);
      TestStack.stop(mirror.sinkName());
      assertThat(pgbench(mirror.targetServer(), mirror, "-n", "-c4", "-t50"))
          .contains("processed: 200/200");
      TestStack.awaitRows(
          mirror,
          "select (select sum(delta) from pgbench_history) = (select sum(abalance) from"
              + " pgbench_accounts)",
          "(t)");
    }
  }

  /** A client whose statement fails ends it with an error. */
  private static String pgbench(Postgres server, Replication mirror, String... options) {
    return Command.run(
        Checkout.root(),
        Stream.of(
                Stream.of(TestStack.STACK.binaries().resolve("pgbench").toString()),
                Stream.of(options),
                Stream.of(server.dsn(mirror.name() + "_app:hush", mirror.name())))
            .flatMap(part -> part)
            .toList());
  }
}

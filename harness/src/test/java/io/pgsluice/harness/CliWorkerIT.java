package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Replication;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The CLI and a worker that is guarded, fails, or has connectors that were posted by hand. */
class CliWorkerIT {
  private static final String SPEC = "source: {ref: db}\ndestination: {ref: db}\n";

  @Test
  void logsInOverTlsAndRestoresAllWhenAStepFails() throws IOException, GeneralSecurityException {
    try (Replication shop = TestStack.replication("create table items (id int primary key)")) {
      Cli cli = new Cli(shop);
      try (Gateway gateway =
          new Gateway(
              shop.connect().uri(), Set.of("Basic bWU6aHVzaA==", "Bearer t0ken"), cli.folder())) {
        cli.declare(SPEC);
        cli.environment().put("PGSLUICE_CONNECT", gateway.address());
        assertThat(cli.expect(3, "plan").err()).contains("--ca-cert").hasLineCount(1);
        cli.environment().put("PGSLUICE_CA_CERT", gateway.certificate().toString());
        assertThat(cli.expect(3, "plan").err()).contains("401").hasLineCount(1);
        cli.environment().put("PGSLUICE_CONNECT_USER", "me:hush");
        cli.expect(0, "apply");
        cli.environment().remove("PGSLUICE_CONNECT_USER");
        cli.environment().put("PGSLUICE_CONNECT_TOKEN", "t0ken");

        Map<String, String> sink = shop.connect().config(shop.sinkName()).orElseThrow();
        cli.declare(
            "source: {ref: db, config: {chunk.rows: 5}}\ndestination: {ref: db, deletes: hard}");
        Path second =
            Disk.write(
                cli.folder().resolve("second.yaml"),
                Cli.pipeline(
                    shop.name() + "-second",
                    SPEC.replace("destination: {", "destination: {namespace: second, ")));
        gateway.refuse("PUT /connectors/" + shop.sourceName() + "/config");
        assertThat(cli.expect(3, "apply", "-f", second.toString()).err())
            .contains("502", "Nothing is applied");
        assertThat(shop.connect().config(shop.sinkName())).contains(sink);
        assertThat(shop.connect().connectors())
            .noneMatch(name -> name.startsWith(shop.name() + "-second"));
        assertThat(shop.source().texts("select pubname from pg_publication"))
            .noneMatch(name -> name.contains("second"));
      }
    }
  }

  @Test
  void passwordsThatWerePostedAreNotShown() {
    try (Replication shop = TestStack.replication("create table items (id int primary key)")) {
      shop.setSource("dsn=" + shop.sourceServer().dsn(shop.name()));
      shop.start();
      Cli cli = new Cli(shop);
      cli.declare(SPEC);
      shop.eventually(
          () ->
              assertThat(cli.expect(0, "plan").out())
                  .contains(
                      "dsn: (secret) -> postgres://postgres@", "password: (secret) -> ${file:")
                  .doesNotContain("postgres:postgres"));
      Disk.write(
          cli.file(), Disk.read(cli.file()).replaceFirst("\\$\\{.*}", "\\${vault:db:password}"));
      assertThat(cli.expect(1, "plan").out())
          .contains(
              "password: The worker could not resolve its reference",
              "Only the worker can resolve ${vault:db:password}");
    }
  }
}

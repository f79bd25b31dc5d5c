package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Certificates;
import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Cluster;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Kafka;
import io.pgsluice.harness.stack.LocalPostgres;
import io.pgsluice.harness.stack.Logins;
import io.pgsluice.harness.stack.Postgres;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.postgres.SessionHolder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * TLS with client certificates and SCRAM, a SASL broker, secrets from a provider, and just the
 * rights that the manual names.
 */
@Isolated
class SecurityIT {
  private static final String SOURCE_PASSWORD = "hush-reading";
  private static final String TARGET_PASSWORD = "hush-writing";

  @Test
  void pipelineRunsOnTheLeastRightsAndShowsNoPassword() {
    try (Stack stack = Stack.start(Cluster.small().withLogins())) {
      LocalPostgres server = stack.newServer("logical");
      Certificates certificates =
          new Certificates(Checkout.root().resolve("harness/target/certificates"));
      server.requireTls(certificates);
      try (Replication shop =
              new Replication(stack.kafka(), server.address(), stack.target(), "shop");
          SessionHolder warehouse = server.address().holder("warehouse")) {
        server.address().execute("postgres", "create database warehouse");
        shop.source()
            .execute(
                """
                revoke all on database shop, warehouse from public;
                create table orders (id int primary key, note text); insert into orders values (1, 'read');
                create table prices (id int primary key, at int); insert into prices values (1, 1);
                create role reader login replication password '%s'; grant connect on database shop to reader; grant select on orders, prices to reader;
                create publication shop for table orders;
                create role writer login password '%s'; grant connect, create on database warehouse to writer\
                """
                    .formatted(SOURCE_PASSWORD, TARGET_PASSWORD));
        allow(stack.kafka());
        Cli cli = new Cli(shop);
        Stream.of("reader", "writer").forEach(certificates::issue);
        String secrets =
            "source="
                + SOURCE_PASSWORD
                + "\ntarget="
                + TARGET_PASSWORD
                + "\nproducer="
                + Logins.password("source")
                + "\nconsumer="
                + Logins.password("sink");
        String file = file(cli.secrets(), server.address(), certificates);
        List<Cli.Result> printed = new ArrayList<>();

        Disk.write(cli.secrets(), secrets);
        Disk.write(
            cli.file(),
            file.replace("@127.0.0.1", "@localhost").replaceAll("&sslcert=[^&]*writer[^']*", ""));
        printed.add(cli.expect(1, "check"));
        assertThat(printed.get(0).out()).contains("hostname localhost could not be verified");
        Disk.write(cli.file(), file.replaceAll("&sslcert=[^&]*writer[^']*", ""));
        Disk.write(cli.secrets(), secrets.replace(SOURCE_PASSWORD, "hush-wrong"));
        printed.add(cli.expect(1, "plan"));
        assertThat(printed.get(1).out())
            .contains("password authentication failed", "requires a valid client certificate");

        Disk.write(cli.secrets(), secrets);
        Disk.write(cli.file(), file);
        printed.add(cli.expect(0, "apply"));
        printed.add(cli.expect(0, "verify --wait"));
        shop.source()
            .execute(
                "update orders set note = 'changed'; insert into orders values (2, 'new'); delete"
                    + " from orders where id = 2; insert into prices values (2, 2)");
        printed.add(cli.expect(0, "sync --wait"));
        assertThat(
                warehouse
                    .get()
                    .texts(
                        "select note from raw.orders where not _sluice_deleted union all select"
                            + " at::text from raw.prices"))
            .containsExactlyInAnyOrder("changed", "1", "2");
        printed.add(cli.expect(0, "status"));
        Path login = Disk.write(cli.folder().resolve("reader.properties"), Logins.text("reader"));
        assertThat(
                cli.expect(
                        0,
                        "tail --no-follow --bootstrap-server " + stack.kafka().bootstrap(),
                        "--consumer-config",
                        login.toString())
                    .out())
            .contains("\"note\":\"changed\"");

        Map<String, String> config = shop.connect().config(shop.sourceName()).orElseThrow();
        assertThat(
                List.of(
                        printed,
                        config,
                        shop.connect().validate(config),
                        shop.connect().statusJson(shop.sinkName()),
                        shop.connect().offsets(shop.sourceName()),
                        Disk.read(stack.kafka().worker().log()))
                    .toString())
            .doesNotContain("hush");
        assertThat(stack.kafka().holding("hush", "")).isEmpty();
        cli.expect(0, "delete --yes");
      }
    }
  }

  private static void allow(Kafka kafka) {
    ResourcePattern topics = new ResourcePattern(ResourceType.TOPIC, "shop.", PatternType.PREFIXED);
    ResourcePattern group =
        new ResourcePattern(ResourceType.GROUP, "connect-shop-sink", PatternType.LITERAL);
    try (Admin admin = kafka.admin()) {
      admin
          .createAcls(
              List.of(
                  acl("source", AclOperation.WRITE, topics),
                  acl("source", AclOperation.CREATE, topics),
                  acl("sink", AclOperation.READ, topics),
                  acl("sink", AclOperation.READ, group),
                  acl("reader", AclOperation.READ, topics)))
          .all()
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    }
  }

  private static AclBinding acl(String user, AclOperation operation, ResourcePattern resource) {
    return new AclBinding(
        resource, new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW));
  }

  private static String file(Path secrets, Postgres server, Certificates certificates) {
    BinaryOperator<String> dsn =
        (role, database) ->
            server.dsn(role, database)
                + "?sslmode=verify-full&sslrootcert="
                + certificates.authority()
                + "&sslcert="
                + certificates.folder().resolve(role + ".crt")
                + "&sslkey="
                + certificates.folder().resolve(role + ".pk8");
    return """
    {apiVersion: pgsluice.io/v1, kind: Source, metadata: {name: db}, spec: {dsn: '%2$s', password: '${file:%1$s:source}',
      config: {publication: shop, producer.override.sasl.jaas.config: &login '%4$s', admin.override.sasl.jaas.config: *login}}}
    ---
    {apiVersion: pgsluice.io/v1, kind: Destination, metadata: {name: db}, spec: {dsn: '%3$s', password: '${file:%1$s:target}',
      config: {consumer.override.sasl.jaas.config: '%5$s'}}}
    """
            .formatted(
                secrets,
                dsn.apply("reader", "shop"),
                dsn.apply("writer", "warehouse"),
                Logins.jaas("source", "${file:" + secrets + ":producer}"),
                Logins.jaas("sink", "${file:" + secrets + ":consumer}"))
        + Cli.pipeline(
            "shop",
            "source: {ref: db, streams: [orders, {name: prices, cursor: at}]}\n"
                + "destination: {ref: db, namespace: raw}");
  }
}

package io.pgsluice.harness.trial;

import io.pgsluice.control.Notice;
import io.pgsluice.harness.stack.Postgres;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.awaitility.core.ConditionTimeoutException;

/**
 * What {@code bin/pgsluice migrations} runs: random table changes among random writes and worker
 * kills, by roles that are no superusers.
 */
public final class Migrations {
  private Migrations() {}

  public static void main(String[] arguments) {
    Ordeal.command("migrations", arguments, Migrations::run);
  }

  /**
   * The seeds share a pipeline and its kills, and each has schemas of its own. Returns how many
   * changes they made.
   */
  public static int run(Stack stack, long first, long count) {
    String name = "migrations" + first;
    try (Replication replication = new Replication(stack, name);
        PlainConsumer consumer = new PlainConsumer(stack.kafka().bootstrap(), name + "_plain");
        Session session = configure(replication, first / Ordeal.SEEDS_AT_ONCE % 2 == 1)) {
      List<Supplier<Optional<String>>> steps =
          LongStream.range(first, first + count)
              .<Supplier<Optional<String>>>mapToObj(seed -> new Migrator(session, seed)::step)
              .toList();
      replication.start();
      return new Ordeal(stack, name, first)
          .run(
              steps,
              () -> awaitEqual(replication),
              () ->
                  replication.eventually(
                      () -> {
                        List<TableName> differences = consumer.differences(replication.source());
                        Verdict.require(
                            differences.isEmpty(),
                            "A plain consumer's rows differ: "
                                + differences
                                + ". "
                                + replication.connect().failure(name + "-plain").orElse(""));
                      }));
    }
  }

  private static void awaitEqual(Replication replication) {
    try {
      replication.awaitEqual();
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(
          replication
              .target()
              .texts(
                  "select concat_ws(' ', source_schema, source_table, state, reason) from"
                      + " pgsluice._sluice_tables where state <> 'streaming' and reason is distinct"
                      + " from ?",
                  Notice.GONE)
              .toString(),
          e);
    }
  }

  /**
   * Starts a second source, for the consumer. Returns a session of the role that owns the tables.
   */
  private static Session configure(Replication replication, boolean packed) {
    String name = replication.name();
    String role =
        "create role "
            + name
            + " login replication password '"
            + Postgres.PASSWORD
            + "'; grant create on database "
            + name
            + " to "
            + name;
    replication.source().execute(role);
    replication
        .target()
        .execute(role.replace(" replication", "") + "; grant create on schema public to " + name);
    String source = "tables=*.*\ndsn=" + replication.sourceServer().dsn(name, name);
    replication.setSource(source);
    Map<String, String> plain = new HashMap<>(replication.sourceConfig());
    plain.putAll(
        Map.of(
            "name",
            name + "-plain",
            "topic.prefix",
            name + "_plain",
            "schema.changes",
            "resend",
            "topic.creation.default.partitions",
            "1"));
    replication.connect().create(name + "-plain", plain);
    replication.useExample(packed ? "packed" : "warehouse");
    replication.setSource(source);
    replication.setSink(
        "consumer.override.metadata.max.age.ms=200\ndsn="
            + replication.targetServer().dsn(name, name));
    return Session.open(
        Dsn.parse(replication.sourceServer().dsn(name + ":" + Postgres.PASSWORD, name)));
  }
}

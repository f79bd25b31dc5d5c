package io.pgsluice.harness.trial;

import io.pgsluice.control.Notice;
import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Postgres;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.awaitility.core.ConditionTimeoutException;

/**
 * What {@code bin/pgsluice migrations} runs: random table changes among random writes and worker
 * kills, by roles that are no superusers.
 */
public final class Migrations {
  private static final int SEEDS_AT_ONCE = 8;
  private static final int STEPS = 45;

  private Migrations() {}

  public static void main(String[] arguments) {
    Options options = new Options(arguments, "migrations [--seeds N] [--from N]");
    long seeds = options.number("--seeds", 200);
    long from = options.number("--from", 1);
    options.refuseOthers();
    Verdict.exitWith(
        () -> {
          Stack stack = Stack.start();
          for (long first = from; first < from + seeds; first += SEEDS_AT_ONCE) {
            long count = Math.min(SEEDS_AT_ONCE, from + seeds - first);
            int changes = run(stack, first, count);
            System.out.printf(
                "Seeds %d to %d end equal after %d table changes%n",
                first, first + count - 1, changes);
          }
          return true;
        });
  }

  /**
   * The seeds share a pipeline and its kills, and each has schemas of its own. Returns how many
   * changes they made.
   */
  public static int run(Stack stack, long first, long count) {
    String name = "migrations" + first;
    List<String> story = new ArrayList<>();
    Random random = new Random(first);
    try (Replication replication = new Replication(stack, name);
        PlainConsumer consumer = new PlainConsumer(stack.kafka().bootstrap(), name + "_plain");
        Session session = configure(replication, first / SEEDS_AT_ONCE % 2 == 1)) {
      List<Migrator> migrators =
          LongStream.range(first, first + count)
              .mapToObj(seed -> new Migrator(session, seed))
              .toList();
      replication.start();
      awaitEqual(replication);
      int killAt = 5 + random.nextInt(STEPS - 20);
      int startAt = killAt + 1 + random.nextInt(12);
      for (int step = 0; step < STEPS; step++) {
        migrators.forEach(migrator -> migrator.step().ifPresent(story::add));
        if (step == killAt) {
          stack.kafka().worker().kill();
        } else if (step == startAt) {
          stack.kafka().worker().start();
        } else if ((step < killAt || step > startAt) && random.nextInt(6) == 0) {
          awaitEqual(replication);
        }
      }
      awaitEqual(replication);
      replication.eventually(
          () -> {
            List<TableName> differences = consumer.differences(replication.source());
            Verdict.require(
                differences.isEmpty(),
                "A plain consumer's rows differ: "
                    + differences
                    + ". "
                    + replication.connect().failure(name + "-plain").orElse(""));
          });
      return story.size();
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          "Seeds from "
              + first
              + " failed. The changes are in "
              + Disk.write(
                  Checkout.root().resolve("harness/target/" + name + ".sql"),
                  String.join(";\n", story)),
          e);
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

package io.pgsluice.harness.trial;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.harness.stack.Dumps;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Stack;
import io.pgsluice.postgres.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What {@code bin/pgsluice mirrors} runs: random DDL and role changes among random writes and
 * worker kills.
 */
public final class Mirrors {
  private Mirrors() {}

  public static void main(String[] arguments) {
    Ordeal.command("mirrors", arguments, Mirrors::run);
  }

  /**
   * The seeds share a pipeline and its kills, and each has schemas and roles of its own. Returns
   * how many changes they made.
   */
  public static int run(Stack stack, long first, long count) {
    String name = "mirrors" + first;
    try (Replication replication = new Replication(stack, name);
        Session owner = replication.newSourceSession().get()) {
      replication.useExample("mirror");
      replication.setSource(
          "roles="
              + name
              + "_*"
              + (first / Ordeal.SEEDS_AT_ONCE % 2 == 1 ? "\nrecord.format=packed" : ""));
      replication.setSink("consumer.override.metadata.max.age.ms=200");
      // No superuser owns the tables, so that their code runs under guard.
      owner.execute(
          "create role %1$s_owner; grant create on database %1$s to %1$s_owner; set role %1$s_owner"
              .formatted(name));
      List<Supplier<Optional<String>>> steps = new ArrayList<>();
      for (long seed = first; seed < first + count; seed++) {
        steps.add(forgiving(owner, new Migrator(owner, seed)::step));
        steps.add(
            forgiving(
                replication.source(), new Furnisher(replication.source(), name + "_", seed)::step));
      }
      replication.start();
      return new Ordeal(stack, name, first)
          .run(
              steps,
              () -> new Dumps(stack.binaries(), replication).awaitSame(name + "_"),
              () -> {});
    }
  }

  /** Postgres refuses many a random change, for what depends on the object. */
  private static Supplier<Optional<String>> forgiving(
      Session session, Supplier<Optional<String>> step) {
    return () -> {
      try {
        return step.get();
      } catch (SluiceException e) {
        if (e.retriable() || e.hasState("42601")) {
          throw e;
        }
        session.execute("rollback");
        return Optional.empty();
      }
    };
  }
}

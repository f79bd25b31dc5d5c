package io.pgsluice.sink.layout;

import static java.util.stream.Collectors.joining;

import io.pgsluice.postgres.Session;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Steers the target's planner, which has no statistics for a table that was just loaded. */
public final class Planner {
  private Planner() {}

  /** A small epoch must never scan a large table. */
  public static String byIndexSql(String scope) {
    return settings(scope, "off");
  }

  /** Runs statements that go through whole tables. */
  public static void withScans(Session session, Runnable work) {
    scanning(
        session,
        () -> {
          work.run();
          return true;
        });
  }

  public static <T> T scanning(Session session, Supplier<T> work) {
    session.execute(settings("local", "on") + "; set local enable_nestloop = off");
    T result = work.get();
    session.execute(byIndexSql("local") + "; set local enable_nestloop = on");
    return result;
  }

  /**
   * Runs work that asks the catalog the same few questions many times, which take longer to plan
   * than to answer.
   */
  public static <T> T repeating(Session session, Supplier<T> work) {
    session.execute("set local plan_cache_mode = force_generic_plan");
    T result = work.get();
    session.execute("set local plan_cache_mode = force_custom_plan");
    return result;
  }

  private static String settings(String scope, String value) {
    return Stream.of("seqscan", "hashjoin", "mergejoin")
        .map(method -> "set " + scope + " enable_" + method + " = " + value)
        .collect(joining("; "));
  }
}

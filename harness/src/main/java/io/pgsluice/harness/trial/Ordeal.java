package io.pgsluice.harness.trial;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Disk;
import io.pgsluice.harness.stack.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;

/** Takes some seeds through their steps on one pipeline, whose worker is killed on the way. */
final class Ordeal {
  static final int SEEDS_AT_ONCE = 8;
  private static final int STEPS = 45;

  /** Runs some seeds together, and returns how many changes they made. */
  interface Batch {
    int run(Stack stack, long first, long count);
  }

  private final Stack stack;
  private final String name;
  private final Random random;
  private final List<String> story = new ArrayList<>();

  Ordeal(Stack stack, String name, long seed) {
    this.stack = stack;
    this.name = name;
    this.random = new Random(seed);
  }

  static void command(String name, String[] arguments, Batch batch) {
    Options options = new Options(arguments, name + " [--seeds N] [--from N]");
    long seeds = options.number("--seeds", 200);
    long from = options.number("--from", 1);
    options.refuseOthers();
    Verdict.exitWith(
        () -> {
          Stack stack = Stack.start();
          boolean passed = true;
          for (long first = from; first < from + seeds; first += SEEDS_AT_ONCE) {
            long count = Math.min(SEEDS_AT_ONCE, from + seeds - first);
            try {
              System.out.printf(
                  "Seeds %d to %d end equal after %d changes%n",
                  first, first + count - 1, batch.run(stack, first, count));
            } catch (AssertionError e) {
              System.out.printf("%s%n%s%n", e.getMessage(), e.getCause());
              passed = false;
            }
          }
          return passed;
        });
  }

  /**
   * Each step returns what it ran, if that was a change of the schema. Returns how many those were.
   */
  int run(List<Supplier<Optional<String>>> steps, Runnable awaitEqual, Runnable atLast) {
    try {
      awaitEqual.run();
      int killAt = 5 + random.nextInt(STEPS - 20);
      int startAt = killAt + 1 + random.nextInt(12);
      for (int step = 0; step < STEPS; step++) {
        steps.forEach(next -> next.get().ifPresent(story::add));
        if (step == killAt) {
          stack.kafka().worker().kill();
        } else if (step == startAt) {
          stack.kafka().worker().start();
        } else if ((step < killAt || step > startAt) && random.nextInt(6) == 0) {
          awaitEqual.run();
        }
      }
      awaitEqual.run();
      atLast.run();
      return story.size();
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          name
              + " failed. Its changes are in "
              + Disk.write(
                  Checkout.root().resolve("harness/target/" + name + ".sql"),
                  String.join(";\n", story)),
          e);
    }
  }
}

package io.pgsluice.harness.simulation;

import java.time.Instant;
import java.time.InstantSource;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The seed's randomness, clock and faults. */
final class Fate implements InstantSource {
  private final SplittableRandom random;
  private final Set<Fault> enabled = EnumSet.noneOf(Fault.class);
  private final Set<Fault> injected = EnumSet.noneOf(Fault.class);
  private final Consumer<Supplier<String>> trace;
  private long millis = 1_000_000_000_000L;

  Fate(long seed, Consumer<Supplier<String>> trace) {
    this.random = new SplittableRandom(seed);
    this.trace = trace;
    for (Fault fault : Fault.values()) {
      if ((seed >= Setup.FIRST_MIXED_SEED || !fault.needsMixedSeed())
          && oneIn(fault.destroys() ? 12 : 2)) {
        enabled.add(fault);
      }
    }
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int chances) {
    return below(chances) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  boolean strikes(Fault fault, int chances) {
    if (!enabled.contains(fault) || !oneIn(chances)) {
      return false;
    }
    injected.add(fault);
    note(fault::name);
    return true;
  }

  Set<Fault> injected() {
    return injected;
  }

  /** No fault strikes from now on. */
  void relent() {
    enabled.clear();
  }

  void note(Supplier<String> event) {
    trace.accept(event);
  }

  void pass(long elapsedMillis) {
    millis += elapsedMillis;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis);
  }

  @Override
  public long millis() {
    return millis;
  }
}

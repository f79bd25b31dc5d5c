package io.pgsluice.harness.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** {@code -Dseeds=N} runs more seeds, and {@code -Dseed=N} tells the story of one. */
class SimulationTest {
  @Test
  void everySeedKeepsEveryGuarantee() {
    Long one = Long.getLong("seed");
    if (one != null) {
      Simulation.run(one, event -> System.out.println(event.get()));
      return;
    }
    long seeds = Long.getLong("seeds", 500);
    List<String> failures =
        LongStream.range(0, seeds)
            .map(Setup::seed)
            .parallel()
            .mapToObj(Simulation::failure)
            .flatMap(Optional::stream)
            .toList();
    System.out.printf("%,d of %,d seeds passed%n", seeds - failures.size(), seeds);
    assertThat(failures.stream().limit(20)).isEmpty();
  }

  @Test
  void seedTellsTheSameStoryEachTimeAndEveryFaultStrikes() {
    Set<Fault> struck = EnumSet.noneOf(Fault.class);
    for (long number = 0; number < 100; number++) {
      long seed = Setup.seed(number);
      List<String> first = new ArrayList<>();
      List<String> second = new ArrayList<>();
      struck.addAll(Simulation.run(seed, event -> first.add(event.get())));
      Simulation.run(seed, event -> second.add(event.get()));
      assertThat(second).as("seed %d", seed).isNotEmpty().isEqualTo(first);
    }
    assertThat(struck).containsExactly(Fault.values());
  }
}

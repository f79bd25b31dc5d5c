package io.pgsluice.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class SuspectTest {
  /** A row's history: each write gives it a value, or with 0 deletes it. */
  private static Seen version(List<Integer> history, int at) {
    int value = history.get(Math.min(at, history.size() - 1));
    return value == 0
        ? Seen.NOTHING
        : new Seen(List.of("k"), 1, "hash" + value, "write" + Math.min(at, history.size() - 1));
  }

  /** The target stands anywhere between the last look at the source and the next. */
  @Property(seed = "1", tries = 5000)
  void faithfulCopyNeverDiffers(
      @ForAll @Size(min = 1, max = 12) List<@IntRange(max = 2) Integer> history,
      @ForAll @Size(8) List<@IntRange(max = 2) Integer> steps) {
    int at = 0;
    Suspect suspect = new Suspect(List.of("k"), version(history, at));
    Suspect.Finding finding = Suspect.Finding.OPEN;
    for (int i = 0; i < steps.size() && finding == Suspect.Finding.OPEN; i += 2) {
      Seen target = version(history, at + steps.get(i));
      at += steps.get(i) + steps.get(i + 1);
      finding = suspect.look(target, version(history, at));
    }
    assertThat(finding).isNotEqualTo(Suspect.Finding.DIFFERS);
  }

  @Test
  void rowAtRestDiffersAtTheSecondLook() {
    Seen row = version(List.of(1), 0);
    Suspect suspect = new Suspect(List.of("k"), row);
    assertThat(suspect.look(Seen.NOTHING, row)).isEqualTo(Suspect.Finding.OPEN);
    assertThat(suspect.look(Seen.NOTHING, row)).isEqualTo(Suspect.Finding.DIFFERS);
    assertThat(suspect.kind()).isEqualTo("missing");
  }
}

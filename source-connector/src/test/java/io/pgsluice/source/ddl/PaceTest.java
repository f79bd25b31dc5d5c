package io.pgsluice.source.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class PaceTest {
  private final AtomicLong now = new AtomicLong();

  @Test
  void steadyCheckRestsForItsPeriodOrLongerIfItIsSlow() {
    Pace pace = Pace.steady(now::get);
    assertThat(restBeforeDue(pace)).isEqualTo(Duration.ofSeconds(2));
    work(pace, Duration.ofMillis(1));
    assertThat(restBeforeDue(pace)).isEqualTo(Duration.ofMillis(1999));
    work(pace, Duration.ofMillis(100));
    assertThat(restBeforeDue(pace)).isEqualTo(Duration.ofMillis(12_400));
  }

  @Test
  void burstSpendsTheSavedRestAndThenWaits() {
    Pace pace = Pace.saving(now::get);
    for (int look = 0; look < 4; look++) {
      work(pace, Duration.ofSeconds(1));
      assertThat(pace.due()).isTrue();
    }
    work(pace, Duration.ofSeconds(1));
    assertThat(restBeforeDue(pace)).isEqualTo(Duration.ofSeconds(20));
  }

  private void work(Pace pace, Duration length) {
    pace.workedSince(now.getAndAdd(length.toNanos()));
  }

  private Duration restBeforeDue(Pace pace) {
    long started = now.get();
    while (!pace.due()) {
      now.addAndGet(Duration.ofMillis(1).toNanos());
    }
    return Duration.ofNanos(now.get() - started);
  }
}

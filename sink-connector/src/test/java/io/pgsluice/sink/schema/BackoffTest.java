package io.pgsluice.sink.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class BackoffTest {
  @Test
  void onlyASlowFailureRestsAndForTwentyTimesAsLong() {
    AtomicLong now = new AtomicLong();
    Backoff backoff = new Backoff(now::get);
    backoff.failed("quick", Duration.ofMillis(200).toNanos());
    backoff.failed("slow", Duration.ofSeconds(1).toNanos());
    assertThat(backoff.rests("quick")).isFalse();

    now.set(Duration.ofSeconds(20).toNanos() - 1);
    assertThat(backoff.rests("slow")).isTrue();
    now.incrementAndGet();
    assertThat(backoff.rests("slow")).isFalse();
  }
}

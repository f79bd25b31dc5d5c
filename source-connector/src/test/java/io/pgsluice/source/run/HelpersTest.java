package io.pgsluice.source.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HelpersTest {
  @Test
  void errorEndsTheRun() {
    CompletableFuture<Void> ended = new CompletableFuture<>();
    Helpers helpers = new Helpers(() -> ended.complete(null));
    helpers.every(
        1,
        () -> {
          throw new StackOverflowError();
        });
    assertThat(ended).succeedsWithin(Duration.ofSeconds(30));
    helpers.stop();
    assertThat(helpers.failure().orElseThrow()).hasCauseInstanceOf(StackOverflowError.class);
  }
}

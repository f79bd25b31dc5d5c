package io.pgsluice.sink.epoch;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.control.Span;
import io.pgsluice.model.TableName;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class StallTest {
  private Instant now = Instant.EPOCH;

  @Test
  void reportsAPartitionOnlyWhileItDoesNotMove() {
    Stall stall = new Stall(() -> now);
    Span span = new Span(new TableName("public", "t"), "p.public.t", 2, 99, 1);
    assertThat(stall.check(span, 5)).isEmpty();
    now = now.plusSeconds(60);
    assertThat(stall.check(span, 6)).isEmpty();
    now = now.plusSeconds(60);
    assertThat(stall.check(span, 6))
        .hasValueSatisfying(
            report ->
                assertThat(report)
                    .contains("offset 99 of p.public.t-2", "table.public.t.read.generation"));
    assertThat(stall.check(span, 6)).isEmpty();
  }
}

package io.pgsluice.sink.epoch;

import io.pgsluice.control.Span;
import io.pgsluice.sink.apply.Diverged;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loud: notices that epochs wait for a partition that does not move. */
final class Stall {
  private static final Logger LOG = LoggerFactory.getLogger(Stall.class);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final InstantSource clock;
  private List<?> awaited = List.of();
  private Instant reportAt = Instant.MAX;

  Stall(InstantSource clock) {
    this.clock = clock;
  }

  /**
   * Returns what to report, now and then, while the span and its partition's progress stay the
   * same.
   */
  Optional<String> check(Span span, long progress) {
    boolean moved = !awaited.equals(List.of(span, progress));
    if (!moved && clock.instant().isBefore(reportAt)) {
      return Optional.empty();
    }
    awaited = List.of(span, progress);
    reportAt = clock.instant().plus(PATIENCE);
    if (moved) {
      return Optional.empty();
    }
    String report =
        "All tables wait for offset "
            + span.lastOffset()
            + " of "
            + span.topic()
            + "-"
            + span.partition()
            + ". Check that the sink's tasks are running. If retention has emptied that partition,"
            + " any new record on it ends the wait, and "
            + span.table()
            + " needs a new read. "
            + Diverged.remedy(span.table());
    LOG.warn("{}", report);
    return Optional.of(report);
  }
}

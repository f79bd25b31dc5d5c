package io.pgsluice.control;

import io.pgsluice.model.Lsn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Closes one batch, between transactions, once Kafka has acknowledged all of its records.
 *
 * @param history names the line of LSNs that {@code from} and {@code to} belong to
 * @param from the batch holds the transactions whose commit LSN is at least this
 * @param to and is below this
 * @param asOfMillis the time up to which the batch brings a copy
 * @param bytes about how large its rows are
 * @param sequences those that have moved, as they stood after all of its rows were written
 */
public record Barrier(
    String prefix,
    String history,
    Timeline timeline,
    RunStart runStart,
    BatchId batch,
    Lsn from,
    Lsn to,
    long asOfMillis,
    long bytes,
    List<Span> spans,
    List<ReadStep> reads,
    List<Notice> notices,
    @Nullable List<SequenceValue> sequences) {
  public Barrier(
      String prefix,
      String history,
      Timeline timeline,
      RunStart runStart,
      BatchId batch,
      Lsn from,
      Lsn to,
      long asOfMillis,
      long bytes,
      List<Span> spans,
      List<ReadStep> reads,
      List<Notice> notices) {
    this(
        prefix,
        history,
        timeline,
        runStart,
        batch,
        from,
        to,
        asOfMillis,
        bytes,
        spans,
        reads,
        notices,
        null);
  }

  public Barrier with(List<SequenceValue> moved) {
    return new Barrier(
        prefix,
        history,
        timeline,
        runStart,
        batch,
        from,
        to,
        asOfMillis,
        bytes,
        spans,
        reads,
        notices,
        moved.isEmpty() ? null : moved);
  }

  public Barrier acknowledged(long rowBytes, List<Span> rowSpans) {
    return new Barrier(
        prefix,
        history,
        timeline,
        runStart,
        batch,
        from,
        to,
        asOfMillis,
        rowBytes,
        rowSpans,
        reads,
        notices,
        sequences);
  }

  public long records() {
    return spans.stream().mapToLong(Span::records).sum();
  }
}

package io.pgsluice.sink.ledger;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.model.Lsn;
import java.util.List;
import java.util.stream.Stream;

/**
 * How far a sink has applied one source's batches.
 *
 * @param lsn every transaction of this history that committed before it is applied
 * @param sequence the highest {@code _sluice_seq} given out
 * @param runs the last batch taken of each recent run, oldest run first
 * @param pastHistories recent ones, whose late barriers are ignored
 */
public record Position(
    String history, Lsn lsn, long sequence, List<BatchId> runs, List<String> pastHistories) {
  public static final Position NONE = new Position("", Lsn.ZERO, 0, List.of(), List.of());
  private static final int REMEMBERED = 16;

  public boolean hasTaken(BatchId batch) {
    return runs.stream()
        .anyMatch(last -> last.run().equals(batch.run()) && last.number() >= batch.number());
  }

  public Position skipping(Barrier barrier) {
    return new Position(history, lsn, sequence, with(barrier.batch()), pastHistories);
  }

  public Position applying(Barrier barrier) {
    return new Position(
        history, barrier.to(), sequence + barrier.records(), with(barrier.batch()), pastHistories);
  }

  /** Moves to the start of a barrier that does not follow on from here. */
  public Position jumpingTo(Barrier barrier) {
    boolean retired = !history.isEmpty() && !history.equals(barrier.history());
    return new Position(
        barrier.history(),
        barrier.from(),
        sequence,
        runs,
        retired ? recent(pastHistories.stream(), history) : pastHistories);
  }

  private List<BatchId> with(BatchId batch) {
    return recent(runs.stream().filter(last -> !last.run().equals(batch.run())), batch);
  }

  private static <T> List<T> recent(Stream<T> earlier, T latest) {
    List<T> all = Stream.concat(earlier, Stream.of(latest)).toList();
    return all.subList(Math.max(0, all.size() - REMEMBERED), all.size());
  }
}

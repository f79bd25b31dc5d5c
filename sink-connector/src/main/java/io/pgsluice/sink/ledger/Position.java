package io.pgsluice.sink.ledger;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.control.RunStart;
import io.pgsluice.model.Lsn;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a sink has applied one source's batches.
 *
 * @param runStart that of the latest run applied
 * @param batch the number of that run's last batch applied
 * @param lsn every transaction of this history that committed before it is applied
 * @param sequence the highest {@code _sluice_seq} given out
 * @param runs the last batch taken of each recent run, oldest run first
 * @param pastHistories recent ones, whose late barriers are ignored
 * @param beforeReset how far it had come when it was last reset
 */
public record Position(
    String history,
    long timeline,
    RunStart runStart,
    long batch,
    Lsn lsn,
    long sequence,
    List<BatchId> runs,
    List<String> pastHistories,
    @Nullable Horizon beforeReset) {
  /** A point that a sink had reached. */
  public record Horizon(long runMillis, long batch) {}

  public static final Position NONE =
      new Position("", 0, RunStart.NONE, 0, Lsn.ZERO, 0, List.of(), List.of(), null);
  private static final int REMEMBERED = 16;

  /** Whether the barrier is a repeat, or holds only what is applied or was replaced. */
  public boolean hasNoUseFor(Barrier barrier) {
    return hasTaken(barrier.batch())
        || hasLeft(barrier)
        || (gapBefore(barrier).isEmpty()
            && barrier.from().before(lsn)
            && !lsn.before(barrier.to()));
  }

  /** Whether the barrier's run has been replaced, as a zombie's has. */
  public boolean hasLeft(Barrier barrier) {
    if (startedLater(barrier)) {
      return false;
    }
    return barrier.history().equals(history)
        ? barrier.timeline().number() < timeline
            || (barrier.timeline().number() == timeline && barrier.runStart().before(runStart))
        : pastHistories.contains(barrier.history());
  }

  /** Why the barrier does not follow on from here, if it does not. */
  public Optional<String> gapBefore(Barrier barrier) {
    if (!barrier.history().equals(history)) {
      return Optional.of(
          history.isEmpty()
              ? "The sink started over, from the oldest records in Kafka."
              : "The source started over, and reads every table again.");
    }
    if (barrier.timeline().number() > timeline && barrier.timeline().forked().before(lsn)) {
      return Optional.of(
          "The source's standby was promoted at "
              + barrier.timeline().forked()
              + ", and the target has changes up to "
              + lsn
              + ".");
    }
    if (startedLater(barrier)
        && (barrier.runStart().lsn().before(lsn) || barrier.timeline().number() < timeline)) {
      return Optional.of("The source was restored to an earlier state.");
    }
    return lsn.before(barrier.from())
        ? Optional.of(
            "Barriers from "
                + lsn
                + " to "
                + barrier.from()
                + " are missing from the control topic.")
        : Optional.empty();
  }

  public Position skipping(Barrier barrier) {
    return hasTaken(barrier.batch())
        ? this
        : new Position(
            history,
            timeline,
            runStart,
            batch,
            lsn,
            sequence,
            with(barrier.batch()),
            pastHistories,
            beforeReset);
  }

  /** Having given out sequences to the records of a topic with no barriers. */
  public Position reaching(long later) {
    return new Position(
        history, timeline, runStart, batch, lsn, later, runs, pastHistories, beforeReset);
  }

  /** One sequence is left over, for what putting a read in place writes. */
  public Position applying(Barrier barrier) {
    return new Position(
        history,
        barrier.timeline().number(),
        barrier.runStart(),
        barrier.batch().number(),
        barrier.to(),
        sequence + barrier.records() + 1,
        with(barrier.batch()),
        pastHistories,
        beforeReset);
  }

  /** Moves to the start of a barrier that does not follow on from here. */
  public Position jumpingTo(Barrier barrier) {
    boolean retired = !history.isEmpty() && !history.equals(barrier.history());
    return new Position(
        barrier.history(),
        barrier.timeline().number(),
        barrier.runStart(),
        barrier.batch().number() - 1,
        barrier.from(),
        sequence,
        runs,
        retired ? recent(pastHistories.stream(), history) : pastHistories,
        beforeReset);
  }

  /** As if nothing were applied, except that {@code _sluice_seq} goes on rising. */
  public Position reset() {
    return new Position(
        "",
        0,
        RunStart.NONE,
        0,
        Lsn.ZERO,
        sequence,
        List.of(),
        List.of(),
        replaying() ? beforeReset : new Horizon(runStart.millis(), batch));
  }

  /** Whether it is still behind where it was before a reset. */
  public boolean replaying() {
    return beforeReset != null
        && (runStart.millis() < beforeReset.runMillis()
            || (runStart.millis() == beforeReset.runMillis() && batch < beforeReset.batch()));
  }

  private boolean startedLater(Barrier barrier) {
    return barrier.runStart().millis() > runStart.millis();
  }

  public boolean hasTaken(BatchId id) {
    return runs.stream().anyMatch(id::atOrBefore);
  }

  private List<BatchId> with(BatchId id) {
    return recent(runs.stream().filter(last -> !last.run().equals(id.run())), id);
  }

  private static <T> List<T> recent(Stream<T> earlier, T latest) {
    List<T> all = Stream.concat(earlier, Stream.of(latest)).toList();
    return all.subList(Math.max(0, all.size() - REMEMBERED), all.size());
  }
}

package io.pgsluice.sink.epoch;

import io.pgsluice.control.Barrier;
import io.pgsluice.model.Commit;
import io.pgsluice.sink.ledger.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The barriers that one transaction takes.
 *
 * @param taken how many barriers it takes, skipped ones included
 * @param gap why the first batch does not follow on from what is applied
 */
record Epoch(List<Batch> batches, int taken, Position end, Optional<String> gap) {

  /** A barrier to apply, from the position before it. */
  record Batch(Barrier barrier, Position start) {
    /**
     * One that is not fresh repeats transactions, and its reads come from a run that was replaced.
     */
    boolean fresh() {
      return !barrier.from().before(start.lsn());
    }

    boolean applied(Commit commit) {
      return commit.lsn().before(start.lsn());
    }
  }

  /** Takes staged barriers in order, up to a size. A gap starts an epoch of its own. */
  static Epoch plan(Position start, List<Barrier> staged, long maxBytes) {
    List<Batch> batches = new ArrayList<>();
    Optional<String> gap = Optional.empty();
    Position position = start;
    long bytes = 0;
    int taken = 0;
    for (Barrier barrier : staged) {
      boolean sameHistory = barrier.history().equals(position.history());
      if (position.hasTaken(barrier.batch())) {
        taken++;
        continue;
      }
      if (position.pastHistories().contains(barrier.history())
          || (sameHistory
              && barrier.from().before(position.lsn())
              && !position.lsn().before(barrier.to()))) {
        position = position.skipping(barrier);
        taken++;
        continue;
      }
      boolean follows = sameHistory && !position.lsn().before(barrier.from());
      if (!batches.isEmpty() && (!follows || bytes >= maxBytes)) {
        break;
      }
      if (!follows) {
        gap =
            Optional.of(
                sameHistory
                    ? "Barriers from "
                        + position.lsn()
                        + " to "
                        + barrier.from()
                        + " are missing from the control topic."
                    : "The source started over, and reads every table again.");
        position = position.jumpingTo(barrier);
      }
      batches.add(new Batch(barrier, position));
      position = position.applying(barrier);
      bytes += barrier.bytes();
      taken++;
    }
    return new Epoch(batches, taken, position, gap);
  }

  long asOfMillis() {
    return batches.isEmpty() ? 0 : batches.get(batches.size() - 1).barrier().asOfMillis();
  }
}

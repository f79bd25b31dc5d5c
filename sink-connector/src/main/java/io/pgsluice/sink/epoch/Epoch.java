package io.pgsluice.sink.epoch;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.model.Commit;
import io.pgsluice.sink.ledger.Position;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The barriers that one transaction takes. */
public final class Epoch {
  /**
   * Each read that begins makes a table, and a transaction has room for only some thousands of
   * locks.
   */
  private static final int MOST_READS = 300;

  /** A barrier to apply, from the position before it. */
  record Batch(Barrier barrier, Position start) {
    boolean applied(Commit commit) {
      return commit.lsn().before(start.lsn());
    }
  }

  private final List<Batch> batches = new ArrayList<>();
  private final List<Barrier> taken = new ArrayList<>();
  private Position end;
  private Optional<String> gap = Optional.empty();

  private Epoch(Position start) {
    end = start;
  }

  /** Takes staged barriers in order, up to a size. A gap starts an epoch of its own. */
  static Epoch plan(Position start, List<Barrier> staged, long maxBytes) {
    Epoch epoch = new Epoch(start);
    long bytes = 0;
    int reads = 0;
    for (Barrier barrier : staged) {
      if (epoch.end.hasNoUseFor(barrier)) {
        epoch.end = epoch.end.skipping(barrier);
      } else if (epoch.batches.isEmpty()
          || (bytes < maxBytes && reads < MOST_READS && epoch.end.gapBefore(barrier).isEmpty())) {
        epoch.add(barrier);
        bytes += barrier.bytes();
        reads += (int) barrier.reads().stream().filter(step -> step.previous() == null).count();
      } else {
        break;
      }
      epoch.taken.add(barrier);
    }
    return epoch;
  }

  /** One that takes no barrier. */
  static Epoch endingAt(Position position) {
    return new Epoch(position);
  }

  public Position end() {
    return end;
  }

  public Optional<Barrier> lastApplied() {
    return batches.isEmpty()
        ? Optional.empty()
        : Optional.of(batches.get(batches.size() - 1).barrier());
  }

  public Stream<Barrier> applied() {
    return batches.stream().map(Batch::barrier);
  }

  List<Batch> batches() {
    return batches;
  }

  /** Skipped ones included. */
  List<Barrier> taken() {
    return taken;
  }

  /** Why the first batch does not follow on from what is applied. */
  Optional<String> gap() {
    return gap;
  }

  /** Each run's last batch that this epoch or a recent one took. */
  Collection<BatchId> lastBatches() {
    Map<String, BatchId> last = new HashMap<>();
    taken.forEach(barrier -> last.put(barrier.batch().run(), barrier.batch()));
    end.runs().forEach(batch -> last.put(batch.run(), batch));
    return last.values();
  }

  private void add(Barrier barrier) {
    Optional<String> cause = end.gapBefore(barrier);
    if (cause.isPresent()) {
      gap = cause;
      end = end.jumpingTo(barrier);
    }
    batches.add(new Batch(barrier, end));
    end = end.applying(barrier);
  }
}

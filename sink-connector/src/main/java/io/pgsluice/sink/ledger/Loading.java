package io.pgsluice.sink.ledger;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.ReadStep;
import io.pgsluice.control.Sync;
import io.pgsluice.model.Snapshot;
import io.pgsluice.model.TableName;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A read that is filling a shadow table.
 *
 * @param sync that of its latest step
 * @param finished what the reads that it has had whole add up to
 * @param chain for each read that fed it and each run of that read, the last batch whose step was
 *     taken
 * @param snapshot what a keyless read saw
 */
public record Loading(
    String definition,
    TableName shadow,
    Sync sync,
    @Nullable Sync finished,
    Map<String, Long> chain,
    @Nullable Snapshot snapshot,
    boolean indexed,
    boolean complete,
    long rows,
    long estimatedRows) {
  public static Loading begin(ReadStep step, TableName shadow) {
    return new Loading(
        step.definition(),
        shadow,
        step.sync(),
        null,
        Map.of(),
        step.snapshot(),
        false,
        false,
        0,
        step.estimatedRows());
  }

  /** Whether the step continues from one that was taken, so that no chunk is missing. */
  public boolean continuedBy(ReadStep step) {
    BatchId previous = step.previous();
    return previous != null
        && chain.getOrDefault(link(step, previous.run()), -1L) >= previous.number();
  }

  /**
   * Whether the read that the step begins can add to the shadow, which lets the source go back to
   * the earlier one. A keyed shadow has had every change, or else is of a table whose deletes go
   * unseen, or of the same refresh.
   */
  public boolean openTo(ReadStep step) {
    return step.previous() == null
        && snapshot == null
        && step.sync().polled() == sync.polled()
        && (step.sync().kind() != Sync.Kind.REFRESH
            || (!complete && step.sync().id().equals(sync.id())));
  }

  /** If not, the step may bring rows that it has already. */
  public boolean hasHeardFrom(ReadStep step, String run) {
    return chain.containsKey(link(step, run));
  }

  public Loading after(ReadStep step, BatchId batch, long addedRows) {
    // A shadow that waits for long takes any number of increments.
    Map<String, Long> longer = new HashMap<>(complete ? Map.of() : chain);
    longer.put(link(step, batch.run()), batch.number());
    return new Loading(
        definition,
        shadow,
        step.sync(),
        step.last() ? step.sync().after(finished) : finished,
        longer,
        snapshot,
        indexed,
        step.last(),
        (step.previous() == null ? 0 : rows) + addedRows,
        estimatedRows);
  }

  /** For one that is complete. */
  public Sync outcome() {
    return requireNonNull(finished);
  }

  public Loading withIndex() {
    return new Loading(
        definition, shadow, sync, finished, chain, snapshot, true, complete, rows, estimatedRows);
  }

  private static String link(ReadStep step, String run) {
    return step.read() + "/" + run;
  }
}

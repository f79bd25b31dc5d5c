package io.pgsluice.sink.ledger;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.ReadStep;
import io.pgsluice.control.Sync;
import io.pgsluice.model.TableDefinition;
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
 */
public record Loading(
    String definition,
    TableName shadow,
    Sync sync,
    @Nullable Sync finished,
    Map<String, Long> chain,
    boolean keyed,
    boolean indexed,
    boolean complete,
    long rows,
    long estimatedRows) {
  private static final Sync COPY = new Sync(Sync.Kind.CDC, "copy", 0, 0);

  /** One that stands in for a table that is held, and starts from that table's rows. */
  public static Loading copy(TableDefinition definition, TableName shadow) {
    return new Loading(
        definition.id(), shadow, COPY, COPY, Map.of(), definition.keyed(), false, true, 0, -1);
  }

  public boolean copied() {
    return finished != null && finished.id().equals(COPY.id());
  }

  /** Whether it has all rows, as a read found them. */
  public boolean wholeRead() {
    return complete && outcome().scope() == null && !copied();
  }

  public Loading redefined(TableDefinition next, TableName other) {
    return new Loading(
        next.id(), other, sync, finished, chain, keyed, false, complete, rows, estimatedRows);
  }

  public static Loading begin(ReadStep step, TableName shadow, boolean keyed) {
    return new Loading(
        step.definition(),
        shadow,
        step.sync(),
        null,
        Map.of(),
        keyed,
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
        && keyed
        && step.sync().scope() == null
        && sync.scope() == null
        && !copied()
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
        keyed,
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
        definition, shadow, sync, finished, chain, keyed, true, complete, rows, estimatedRows);
  }

  private static String link(ReadStep step, String run) {
    return step.read() + "/" + run;
  }
}

package io.pgsluice.sink.ledger;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.ReadStep;
import io.pgsluice.model.Snapshot;
import io.pgsluice.model.TableName;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A read that is filling a shadow table.
 *
 * @param chain for each read that fed it and each run of that read, the last batch whose step was
 *     taken
 * @param snapshot what a keyless read saw
 */
public record Loading(
    String definition,
    TableName shadow,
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

  /** If not, the step may bring rows that it has already. */
  public boolean hasHeardFrom(ReadStep step, String run) {
    return chain.containsKey(link(step, run));
  }

  public Loading after(ReadStep step, BatchId batch, long addedRows) {
    Map<String, Long> longer = new HashMap<>(chain);
    longer.put(link(step, batch.run()), batch.number());
    return new Loading(
        definition,
        shadow,
        longer,
        snapshot,
        indexed,
        step.last(),
        (step.previous() == null ? 0 : rows) + addedRows,
        estimatedRows);
  }

  public Loading withIndex() {
    return new Loading(definition, shadow, chain, snapshot, true, complete, rows, estimatedRows);
  }

  private static String link(ReadStep step, String run) {
    return step.read() + "/" + run;
  }
}

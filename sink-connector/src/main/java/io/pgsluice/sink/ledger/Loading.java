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
 * @param chain for each run, the last batch whose step was taken
 * @param snapshot what a keyless read saw
 */
public record Loading(
    String read,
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
        step.read(),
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
    return read.equals(step.read())
        && previous != null
        && chain.getOrDefault(previous.run(), -1L) >= previous.number();
  }

  public Loading after(ReadStep step, BatchId batch, long addedRows) {
    Map<String, Long> longer = new HashMap<>(chain);
    longer.put(batch.run(), batch.number());
    return new Loading(
        read,
        definition,
        shadow,
        longer,
        snapshot,
        indexed,
        step.last(),
        rows + addedRows,
        estimatedRows);
  }

  public Loading withIndex() {
    return new Loading(
        read, definition, shadow, chain, snapshot, true, complete, rows, estimatedRows);
  }
}

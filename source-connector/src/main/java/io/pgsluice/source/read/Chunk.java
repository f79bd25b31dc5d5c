package io.pgsluice.source.read;

import io.pgsluice.model.Lsn;
import io.pgsluice.model.Row;
import io.pgsluice.model.Snapshot;
import java.util.List;

/**
 * Rows in key order, read under one short snapshot.
 *
 * @param watermark every transaction that the snapshot sees committed before this
 * @param complete false if it stopped at {@link #MAX_WEIGHT}, after its last row
 */
public record Chunk(
    Snapshot snapshot, Lsn watermark, List<Row> rows, long weight, boolean complete) {
  public static final long MAX_WEIGHT = 8 << 20;
}

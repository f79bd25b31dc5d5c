package io.pgsluice.control;

import io.pgsluice.model.Snapshot;
import io.pgsluice.model.TableName;
import org.jspecify.annotations.Nullable;

/**
 * What one batch adds to a read of a table. Steps form a chain, across runs too, and a sink that
 * took every link up to the last one holds every row.
 *
 * @param previous the batch of the step before; absent when the read begins
 * @param snapshot what a keyless read sees, sent with its first step
 * @param estimatedRows the planner's estimate of the table, or -1
 */
public record ReadStep(
    TableName table,
    String topic,
    String read,
    Sync sync,
    String definition,
    @Nullable BatchId previous,
    @Nullable Snapshot snapshot,
    long estimatedRows,
    boolean last) {}

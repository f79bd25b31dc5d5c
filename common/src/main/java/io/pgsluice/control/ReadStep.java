package io.pgsluice.control;

import io.pgsluice.model.TableName;
import org.jspecify.annotations.Nullable;

/**
 * What one batch adds to a read of a table. Steps form a chain, across runs too, and a sink that
 * took every link up to the last one holds every row.
 *
 * @param previous the batch of the step before; absent when the read begins
 * @param estimatedRows the planner's estimate of the table, or -1
 */
public record ReadStep(
    TableName table,
    String topic,
    String read,
    Sync sync,
    String definition,
    @Nullable BatchId previous,
    long estimatedRows,
    boolean last) {}

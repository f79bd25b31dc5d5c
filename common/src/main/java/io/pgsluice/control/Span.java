package io.pgsluice.control;

import io.pgsluice.model.TableName;

/**
 * A batch's records on one partition, tombstones aside. A packed record counts for each of its
 * changes.
 */
public record Span(TableName table, String topic, int partition, long lastOffset, long records) {}

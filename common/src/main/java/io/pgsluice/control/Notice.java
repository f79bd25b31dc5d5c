package io.pgsluice.control;

import io.pgsluice.model.TableName;

/**
 * Tells a sink where a table stands at the source. {@code reason} says why it waits, if it does.
 */
public record Notice(TableName table, String topic, TableStatus status, String reason) {}

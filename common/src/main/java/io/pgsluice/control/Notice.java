package io.pgsluice.control;

import io.pgsluice.model.TableName;

/**
 * Says why a table waits.
 *
 * @param interrupted whether its changes have a gap, so that a copy stands still until a new read
 */
public record Notice(TableName table, String topic, String reason, boolean interrupted) {}

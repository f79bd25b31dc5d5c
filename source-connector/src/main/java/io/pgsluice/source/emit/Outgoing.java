package io.pgsluice.source.emit;

import io.pgsluice.model.TableName;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * A record on its way to Connect.
 *
 * @param counted the table whose span it belongs to; null for a tombstone or a definition
 * @param changes how many it adds to that span
 */
record Outgoing(
    Tally tally,
    @Nullable TableName counted,
    int changes,
    String topic,
    @Nullable Integer partition,
    SchemaAndValue key,
    SchemaAndValue value,
    long weight) {}

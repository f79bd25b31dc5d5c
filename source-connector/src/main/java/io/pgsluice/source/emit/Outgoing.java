package io.pgsluice.source.emit;

import io.pgsluice.model.TableName;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * A record on its way to Connect.
 *
 * @param counted the table of a row record; null for a tombstone or a definition
 * @param value null for a tombstone
 */
record Outgoing(
    Tally tally,
    @Nullable TableName counted,
    String topic,
    @Nullable Integer partition,
    @Nullable Struct key,
    @Nullable Struct value,
    long weight) {}

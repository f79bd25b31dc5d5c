package io.pgsluice.source.table;

import org.jspecify.annotations.Nullable;

/**
 * The rows of an increment: those whose cursor is null or at least {@code low}.
 *
 * @param low null for no limit
 * @param sinceXid what older transactions wrote has been read
 * @param serverStart when the server that gave that id was started, in seconds. After a restore or
 *     a failover ids come again
 */
public record Window(@Nullable String low, long sinceXid, long serverStart) {}

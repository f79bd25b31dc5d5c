package io.pgsluice.source.table;

import org.jspecify.annotations.Nullable;

/**
 * The rows of an increment: those whose cursor is null or at least {@code low}.
 *
 * @param low null for no limit
 * @param sinceXid what older transactions wrote has been read
 */
public record Window(@Nullable String low, long sinceXid) {}

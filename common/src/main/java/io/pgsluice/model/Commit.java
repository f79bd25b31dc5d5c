package io.pgsluice.model;

/**
 * The transaction that a change belongs to. Rows of a read have the log's position and no xid.
 *
 * @param xid the 32-bit transaction id, unsigned
 */
public record Commit(Lsn lsn, long xid, long epochMillis) {}

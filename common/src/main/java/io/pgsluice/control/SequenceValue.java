package io.pgsluice.control;

/**
 * Where a sequence of the source stands. Unless it is {@code called}, it has yet to give the value
 * out.
 */
public record SequenceValue(long oid, long value, boolean called) {}

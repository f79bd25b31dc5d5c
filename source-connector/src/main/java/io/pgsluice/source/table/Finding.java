package io.pgsluice.source.table;

/**
 * Something that keeps a table from being replicated, with the remedy, and the setting that it is
 * reported on.
 */
public record Finding(String setting, String text) {}

package io.pgsluice.control;

/**
 * What holds a source up or endangers it, repeated while it lasts.
 *
 * @param message empty once it is over
 */
public record SourceReport(String prefix, String message) {}

package io.pgsluice.model;

/**
 * A column as it travels.
 *
 * @param type the OID of a built-in type: a domain's base type, and text for any other
 * @param modifier the type modifier as Postgres encodes it, or -1
 */
public record Column(String name, int type, int modifier, boolean generated) {}

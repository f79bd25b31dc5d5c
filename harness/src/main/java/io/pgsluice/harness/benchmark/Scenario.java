package io.pgsluice.harness.benchmark;

/**
 * Work to time: a snapshot of some tables, and then a backlog of their changes.
 *
 * @param fill inserts the snapshot's rows
 * @param onTarget runs there between the two
 */
record Scenario(
    String name,
    boolean keyed,
    boolean manyTables,
    String tables,
    String fill,
    long rows,
    String onTarget,
    String backlog,
    long changes) {}

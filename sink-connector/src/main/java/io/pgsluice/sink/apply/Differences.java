package io.pgsluice.sink.apply;

/** The SQL that brings a table that exists up to a finished read. */
interface Differences {
  /** Takes away the rows that the read lacks. */
  String removalSql();

  /** Selects the shadow's rows that the table lacks. */
  String missingSql();

  /** Writes some of those. */
  String insertSql(String rows);
}

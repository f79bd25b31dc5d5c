package io.pgsluice.source.pgoutput;

import io.pgsluice.model.Change;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.TableName;
import io.pgsluice.source.table.SourceTable;

/** What the log tells, in order. */
public sealed interface LogEvent {
  /** A change of the open transaction. */
  record Changed(SourceTable table, Change change) implements LogEvent {}

  /**
   * Every transaction that committed before {@code position} has been told, and none is open.
   *
   * @param commitMillis the time of the commit that ends here, or 0 if the log only moved on
   */
  record Reached(Lsn position, long commitMillis) implements LogEvent {}

  /** A change of a table as it was, before it was dropped or so altered that it needs a read. */
  record Earlier(Change change) implements LogEvent {}

  /**
   * What follows may be of a table that the transaction found altered, so the catalog must be asked
   * first.
   */
  record Unsure(long oid, long xid) implements LogEvent {}

  /** A change of this table could not be completed, so the table must be read again. */
  record Lost(TableName table, String cause) implements LogEvent {}
}

package io.pgsluice.sink.ledger;

import io.pgsluice.model.TableName;

/** The record of each table's syncs. */
public interface SyncLog {
  /** Ends any that is still open. */
  void began(TableName table, long startedMillis);

  /** It may have failed on the way. */
  void ended(TableName table, long startedMillis, long rows);

  /** Ends the one that is open, if there is one. */
  void interrupted(TableName table, String error);

  /** Ends the one that is open, or else records one that could not begin. */
  void failed(TableName table, long millis, String error);
}

package io.pgsluice.sink.ledger;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.Sync;
import io.pgsluice.model.Key;
import io.pgsluice.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the target has of one source table.
 *
 * @param live the table that readers see, once a read has been put in place
 * @param current whether {@code live} has had every change, and goes on taking them
 * @param reason why it waits
 * @param hold why the source sends nothing of it for now
 * @param ahead each run's last batch that the table has committed on its own
 */
public record TableState(
    TableName source,
    @Nullable Live live,
    boolean current,
    @Nullable Loading loading,
    @Nullable String reason,
    @Nullable String hold,
    List<BatchId> ahead) {
  /**
   * A target table, and its name for each column of the definition.
   *
   * @param sync what its reads add up to
   */
  public record Live(
      TableName table,
      List<String> columns,
      String definition,
      boolean appended,
      Sync sync,
      @Nullable Moving moving) {
    public Live after(Sync later) {
      return new Live(table, columns, definition, appended, later.after(sync), moving);
    }
  }

  /** The first half of a key change in Debezium's records, whose second is yet to come. */
  public record Moving(String topic, Key oldKey) {}

  public static TableState unknown(TableName source) {
    return new TableState(source, null, false, null, null, null, List.of());
  }

  public TableState withLive(Live table) {
    return new TableState(source, table, true, loading, reason, hold, ahead);
  }

  public TableState withLoading(@Nullable Loading next) {
    return new TableState(source, live, current, next, reason, hold, ahead);
  }

  public TableState withReason(@Nullable String why) {
    return new TableState(source, live, current, loading, why, hold, ahead);
  }

  public TableState withHold(@Nullable String why) {
    return new TableState(source, live, current, loading, reason, why, ahead);
  }

  public TableState aheadAt(List<BatchId> batches) {
    return new TableState(source, live, current, loading, reason, hold, batches);
  }

  public TableState stopped(String why) {
    return new TableState(source, live, false, loading, why, hold, ahead);
  }

  /** A read of only some rows mends nothing that an earlier reason tells of. */
  public TableState placed(Live table) {
    return withLive(table)
        .withLoading(null)
        .withReason(current && !requireNonNull(loading).outcome().whole() ? reason : null);
  }

  /** Whether it has a live table or a shadow that changes go to. */
  public boolean takesChanges() {
    return current || loading != null;
  }

  public boolean awaitsPlacement() {
    return loading != null && loading.complete();
  }

  public boolean hasCommitted(BatchId batch) {
    return ahead.stream().anyMatch(batch::atOrBefore);
  }

  String label() {
    if (hold != null || awaitsPlacement() || !takesChanges()) {
      return "waiting";
    }
    return loading != null
        ? "reading"
        : requireNonNull(live).sync().polled() ? "synced" : "streaming";
  }
}

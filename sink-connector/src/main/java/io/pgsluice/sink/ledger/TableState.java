package io.pgsluice.sink.ledger;

import io.pgsluice.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the target has of one source table.
 *
 * @param live the table that readers see, once a read has been put in place
 * @param current whether {@code live} has had every change, and goes on taking them
 * @param reason why it waits
 */
public record TableState(
    TableName source,
    @Nullable Live live,
    boolean current,
    @Nullable Loading loading,
    @Nullable String reason) {

  /** A target table, and its name for each column of the definition. */
  public record Live(TableName table, List<String> columns, String definition) {}

  public static TableState unknown(TableName source) {
    return new TableState(source, null, false, null, null);
  }

  public TableState withLoading(@Nullable Loading next) {
    return new TableState(source, live, current, next, reason);
  }

  public TableState withReason(@Nullable String why) {
    return new TableState(source, live, current, loading, why);
  }

  public TableState stopped(String why) {
    return new TableState(source, live, false, loading, why);
  }

  public TableState placed(Live table) {
    return new TableState(source, table, true, null, null);
  }

  /** Whether it has a live table or a shadow that changes go to. */
  public boolean takesChanges() {
    return current || loading != null;
  }

  public boolean awaitsPlacement() {
    return loading != null && loading.complete();
  }

  String label() {
    if (loading != null) {
      return loading.complete() ? "waiting" : "reading";
    }
    return current ? "streaming" : "waiting";
  }
}

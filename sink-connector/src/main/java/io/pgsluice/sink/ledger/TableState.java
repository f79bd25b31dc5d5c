package io.pgsluice.sink.ledger;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.Notice;
import io.pgsluice.control.Sync;
import io.pgsluice.model.Ids;
import io.pgsluice.model.Key;
import io.pgsluice.model.Lineage;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the target has of one source table.
 *
 * @param live the table that readers see, once a read has been put in place
 * @param current whether {@code live} has had every change, and goes on taking them
 * @param reason why it waits
 * @param delay why the source sends nothing of it for now
 * @param ahead each run's last batch that the table has committed on its own
 */
public record TableState(
    TableName source,
    @Nullable Live live,
    boolean current,
    @Nullable Loading loading,
    @Nullable String reason,
    @Nullable String delay,
    List<BatchId> ahead,
    List<Hold> holds) {
  /**
   * A target table.
   *
   * @param columns its name for each column of the definition; empty for one that it lacks
   * @param sync what its reads add up to
   * @param retired its columns that the source no longer fills
   * @param lineage the id of the source table whose rows it has
   * @param placedAt the sequence at which its last read was put in place
   * @param formerly its name before it last followed a rename
   */
  public record Live(
      TableName table,
      List<String> columns,
      String definition,
      boolean appended,
      Sync sync,
      @Nullable Moving moving,
      List<String> retired,
      @Nullable String lineage,
      long placedAt,
      @Nullable TableName formerly) {
    public Live(
        TableName table,
        List<String> columns,
        String definition,
        boolean appended,
        Sync sync,
        @Nullable Moving moving) {
      this(table, columns, definition, appended, sync, moving, List.of(), null, 0, null);
    }

    public Live after(Sync later) {
      return new Live(
          table,
          columns,
          definition,
          appended,
          later.after(sync),
          moving,
          retired,
          lineage,
          placedAt,
          formerly);
    }

    public Live at(TableName name, @Nullable TableName earlier) {
      return new Live(
          name, columns, definition, appended, sync, moving, retired, lineage, placedAt, earlier);
    }

    public Live following(TableDefinition next, List<String> names, List<String> left) {
      return new Live(
          table, names, next.id(), appended, sync, moving, left, lineage, placedAt, formerly);
    }

    public Live placed(Sync read, @Nullable Lineage source, long sequence) {
      return new Live(
          table,
          columns,
          definition,
          appended,
          read,
          moving,
          retired,
          source == null ? null : source.id(),
          sequence,
          formerly);
    }
  }

  /** The first half of a key change in Debezium's records, whose second is yet to come. */
  public record Moving(String topic, Key oldKey) {}

  public static TableState unknown(TableName source) {
    return new TableState(source, null, false, null, null, null, List.of(), List.of());
  }

  public TableState withLive(Live table) {
    return new TableState(source, table, true, loading, reason, delay, ahead, holds);
  }

  /** Unlike {@link #withLive}, it leaves a table that is stopped so. */
  public TableState withTable(@Nullable Live table, List<Hold> held) {
    return new TableState(
        source, table, current && table != null, loading, reason, delay, ahead, held);
  }

  public TableState withHolds(List<Hold> held) {
    return withTable(live, held);
  }

  public Optional<Hold> tableHold() {
    return holds.stream().filter(hold -> hold.kind() == Hold.Kind.TABLE).findAny();
  }

  public TableState heldWhole(String why) {
    Hold hold =
        new Hold(
            tableHold().map(Hold::id).orElseGet(Ids::random),
            Hold.Kind.TABLE,
            -1,
            "",
            why,
            null,
            false,
            tableHold().map(Hold::way).orElse(null));
    return withHolds(
            Stream.concat(
                    holds.stream().filter(other -> other.kind() != Hold.Kind.TABLE),
                    Stream.of(hold))
                .toList())
        .withReason(why);
  }

  public boolean gone() {
    return !current && loading == null && Notice.GONE.equals(reason);
  }

  /** Whether every epoch looks at it. */
  public boolean needsTending() {
    return awaitsPlacement() || !holds.isEmpty();
  }

  public TableState withLoading(@Nullable Loading next) {
    return new TableState(source, live, current, next, reason, delay, ahead, holds);
  }

  public TableState withReason(@Nullable String why) {
    return new TableState(source, live, current, loading, why, delay, ahead, holds);
  }

  public TableState withDelay(@Nullable String why) {
    return new TableState(source, live, current, loading, reason, why, ahead, holds);
  }

  public TableState aheadAt(List<BatchId> batches) {
    return new TableState(source, live, current, loading, reason, delay, batches, holds);
  }

  public TableState stopped(String why) {
    return new TableState(source, live, false, loading, why, delay, ahead, holds);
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
    if (gone()) {
      return "gone";
    }
    if (delay != null || awaitsPlacement() || !takesChanges()) {
      return "waiting";
    }
    return loading != null
        ? "reading"
        : requireNonNull(live).sync().polled() ? "synced" : "streaming";
  }
}

package io.pgsluice.source.read;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Row;
import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fills in what the log leaves out of a new row: unchanged TOAST values, and generated columns. */
public final class Completer {
  private static final int MOST_ROWS = 1024;

  private final SessionHolder source;
  private final SourceConfig config;
  private int rowsThatFit = 16;

  public Completer(SessionHolder source, SourceConfig config) {
    this.source = source;
    this.config = config;
  }

  /** Passes the events on in order. Fetched values are held for a few events at a time. */
  public void complete(List<LogEvent> events, Consumer<LogEvent> out) {
    Map<Integer, LogEvent> completed = new HashMap<>();
    for (int i = 0; i < events.size(); i++) {
      LogEvent event = events.get(i);
      if (needsWork(event)) {
        if (!completed.containsKey(i)) {
          completeFrom(events, i, completed);
        }
        event = requireNonNull(completed.remove(i));
      }
      out.accept(event);
    }
  }

  private boolean needsWork(LogEvent event) {
    return event instanceof LogEvent.Changed changed
        && changed.change().after() != null
        && !changed.table().selection().paused()
        && (!changed.table().computed().isEmpty() || needsFetch(changed.table(), changed.change()));
  }

  private boolean needsFetch(SourceTable table, Change change) {
    return change.newRow().partial()
        && change.definition().keyed()
        && (config.fetchesUnchanged(table.name())
            || table.sinkMayLack(change)
            || inputs(table, table.computed()).stream().anyMatch(change.newRow()::unchanged));
  }

  /**
   * Completes the event at {@code first}, and with it later ones of its table while there is room.
   */
  private void completeFrom(List<LogEvent> events, int first, Map<Integer, LogEvent> completed) {
    SourceTable table = ((LogEvent.Changed) events.get(first)).table();
    long held =
        completed.values().stream()
            .mapToLong(
                event -> event instanceof LogEvent.Changed changed ? changed.change().weight() : 0)
            .sum();
    List<Integer> places =
        IntStream.range(first, events.size())
            .filter(
                i ->
                    events.get(i) instanceof LogEvent.Changed changed
                        && changed.table().name().equals(table.name())
                        && needsWork(changed))
            .limit(held < Chunk.MAX_WEIGHT ? rowsThatFit : 1)
            .boxed()
            .toList();
    List<Change> changes =
        places.stream().map(i -> ((LogEvent.Changed) events.get(i)).change()).toList();
    try {
      List<Change> done = compute(table, fetch(table, changes));
      for (int i = 0; i < done.size(); i++) {
        completed.put(
            places.get(i), new LogEvent.Changed(table, selfContained(table, done.get(i))));
      }
    } catch (SluiceException e) {
      if (e.retriable()) {
        throw e.during("Cannot complete a change of " + table.name());
      }
      // The table or an expression is no longer what it was at the time of the change.
      places.forEach(i -> completed.put(i, new LogEvent.Lost(table.name(), e.reason())));
    }
  }

  /** Where the sink may have no value of its own to keep, it takes the fetched one. */
  private static Change selfContained(SourceTable table, Change change) {
    if (!table.sinkMayLack(change)) {
      return change;
    }
    Row row = change.newRow();
    BitSet unchanged = row.unchangedColumns();
    row.unchangedColumns().stream().filter(i -> !row.isNull(i)).forEach(unchanged::clear);
    return change.withAfter(row.withUnchanged(unchanged));
  }

  /** Returns the first of the changes, at least one, with their unchanged values. */
  private List<Change> fetch(SourceTable table, List<Change> changes) {
    List<Change> partial = changes.stream().filter(change -> needsFetch(table, change)).toList();
    if (partial.isEmpty()) {
      rowsThatFit = Math.min(MOST_ROWS, rowsThatFit * 2);
      return changes;
    }
    Session session = source.get();
    awaitVisible(session, partial);
    RowBuffer buffer = new RowBuffer(Chunk.MAX_WEIGHT);

    session.transaction(
        () -> {
          session.execute(table.searchPath());
          return session.copyOut(
              new ChangeQueries(table).unchangedCells(partial),
              table.catalog().columns().size(),
              buffer);
        });
    rowsThatFit =
        (int)
            Math.max(
                1, Math.min(MOST_ROWS, Chunk.MAX_WEIGHT / 2 * partial.size() / buffer.weight()));
    Iterator<Row> found = buffer.drain().iterator();
    List<Change> fetched = new ArrayList<>();
    for (Change change : changes) {
      if (!needsFetch(table, change)) {
        fetched.add(change);
      } else if (found.hasNext()) {
        Row now = found.next();
        @Nullable String[] cells = change.newRow().copyOfCells();
        BitSet unchanged = change.newRow().unchangedColumns();
        unchanged.stream().filter(i -> i < now.size()).forEach(i -> cells[i] = now.cell(i));
        fetched.add(change.withAfter(Row.of(cells, unchanged)));
      } else {
        break;
      }
    }
    return fetched;
  }

  /** Generation expressions are immutable, so Postgres gives the value that it stored. */
  private List<Change> compute(SourceTable table, List<Change> changes) {
    if (table.computed().isEmpty()) {
      return changes;
    }
    List<Integer> inputs = inputs(table, table.computed());
    List<Row> evaluable =
        changes.stream().map(Change::newRow).filter(row -> hasAll(row, inputs)).toList();
    RowBuffer buffer = new RowBuffer(Long.MAX_VALUE);
    if (!evaluable.isEmpty()) {
      Session session = source.get();
      session.transaction(
          () -> {
            // Functions that the expression calls may rely on the database's own search path.
            session.execute("set local search_path to default");
            return session.copyOut(
                new ChangeQueries(table).computedCells(evaluable, inputs),
                table.computed().size(),
                buffer);
          });
    }
    Iterator<Row> values = buffer.drain().iterator();
    List<Change> computed = new ArrayList<>();
    for (Change change : changes) {
      @Nullable String[] cells = change.newRow().copyOfCells();
      BitSet unchanged = change.newRow().unchangedColumns();
      // A row that could not be fetched has since been deleted or re-keyed, and that change
      // follows.
      Row row = hasAll(change.newRow(), inputs) ? values.next() : null;
      for (int i = 0; i < table.computed().size(); i++) {
        int column = table.computed().get(i);
        cells[column] = row == null ? null : row.cell(i);
        List<Integer> own = inputs(table, List.of(column));
        unchanged.set(
            column,
            row == null
                || (!change.changesKey()
                    && !own.isEmpty()
                    && own.stream().allMatch(change.newRow()::unchanged)));
      }
      computed.add(change.withAfter(Row.of(cells, unchanged)));
    }
    return computed;
  }

  /** A commit can be streamed before it is visible, for long under synchronous replication. */
  private static void awaitVisible(Session session, List<Change> changes) {
    while (true) {
      Snapshot snapshot = session.snapshot();
      if (changes.stream().allMatch(change -> snapshot.sees(change.commit().xid()))) {
        return;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
  }

  private static boolean hasAll(Row row, List<Integer> columns) {
    return columns.stream().noneMatch(i -> row.unchanged(i) && row.cell(i) == null);
  }

  /** The positions of the columns that these generated columns read. */
  private static List<Integer> inputs(SourceTable table, List<Integer> generated) {
    List<CatalogColumn> columns = table.catalog().columns();
    return IntStream.range(0, columns.size())
        .filter(
            i ->
                generated.stream()
                    .anyMatch(g -> columns.get(g).inputs().contains(columns.get(i).number())))
        .boxed()
        .toList();
  }
}

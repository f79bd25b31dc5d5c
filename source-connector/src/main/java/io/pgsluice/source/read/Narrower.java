package io.pgsluice.source.read;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.table.RowFilter;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Takes out of the log's changes the rows that a filter rejects, and the columns that are left out.
 */
public final class Narrower {
  private static final long MOST_WEIGHT = 4 << 20;

  private final SessionHolder source;
  private final Consumer<LogEvent> out;

  /** A filter is asked about many rows at once, and events stay in order. */
  private final List<LogEvent> held = new ArrayList<>();

  private long weight;

  public Narrower(SessionHolder source, Consumer<LogEvent> out) {
    this.source = source;
    this.out = out;
  }

  public void accept(LogEvent event) {
    if (held.isEmpty() && !(event instanceof LogEvent.Changed changed && restricted(changed))) {
      out.accept(event);
      return;
    }
    held.add(event);
    weight += event instanceof LogEvent.Changed changed ? changed.change().weight() : 0;
    if (weight >= MOST_WEIGHT) {
      flush();
    }
  }

  public void flush() {
    Map<TableName, List<LogEvent.Changed>> byTable = new HashMap<>();
    for (LogEvent event : held) {
      if (event instanceof LogEvent.Changed changed && restricted(changed)) {
        byTable.computeIfAbsent(changed.table().name(), name -> new ArrayList<>()).add(changed);
      }
    }
    Map<TableName, Iterator<Optional<LogEvent>>> narrowed = new HashMap<>();
    byTable.forEach(
        (name, events) ->
            narrowed.put(
                name,
                narrow(
                        events.get(0).table(),
                        events.stream().map(LogEvent.Changed::change).toList())
                    .iterator()));
    for (LogEvent event : held) {
      if (event instanceof LogEvent.Changed changed && restricted(changed)) {
        requireNonNull(narrowed.get(changed.table().name())).next().ifPresent(out);
      } else {
        out.accept(event);
      }
    }
    held.clear();
    weight = 0;
  }

  /** A paused table's changes go no further than the sequencer. */
  private static boolean restricted(LogEvent.Changed changed) {
    return changed.table().narrowed() && !changed.table().selection().paused();
  }

  private Stream<Optional<LogEvent>> narrow(SourceTable table, List<Change> changes) {
    RowFilter filter = table.selection().filter();
    try {
      Stream<Optional<Change>> passed =
          filter == null
              ? changes.stream().map(Optional::of)
              : filtered(table, filter, changes).stream();
      return passed.map(
          outcome ->
              outcome.map(
                  change ->
                      new LogEvent.Changed(
                          table,
                          table.definition().id().equals(table.logged().id())
                              ? change
                              : change.reshaped(table.definition(), table.selection().kept()))));
    } catch (SluiceException e) {
      if (e.retriable()) {
        throw e.during("Cannot filter the changes of " + table.name());
      }
      return changes.stream()
          .map(
              change ->
                  Optional.of(new LogEvent.Lost(table.name(), "its filter failed: " + e.reason())));
    }
  }

  private List<Optional<Change>> filtered(
      SourceTable table, RowFilter filter, List<Change> changes) {
    boolean byKey = table.selection().key().containsAll(filter.inputs());
    boolean knowsOld =
        byKey
            || (table.catalog().members().stream().allMatch(CatalogMember::full)
                && Collections.disjoint(filter.inputs(), table.computed()));
    List<Row> rows =
        changes.stream()
            .flatMap(change -> Stream.of(knowsOld ? change.before() : null, change.after()))
            .filter(Objects::nonNull)
            .toList();
    Iterator<String> verdicts = verdicts(table, filter, rows).iterator();
    List<Optional<Change>> outcomes = new ArrayList<>();
    for (Change change : changes) {
      boolean judgedOld = knowsOld && change.before() != null;
      boolean was = judgedOld ? verdicts.next().equals("t") : change.op() != Op.CREATE;
      boolean is = change.after() != null && verdicts.next().equals("t");
      if (change.op() == Op.TRUNCATE) {
        outcomes.add(Optional.of(change));
      } else {
        outcomes.add(crossing(change, judgedOld, was && (is || judgedOld || !byKey), is));
      }
    }
    return outcomes;
  }

  /** An old row that was not judged counts as having met the filter, and only its key is sent. */
  private static Optional<Change> crossing(
      Change change, boolean judgedOld, boolean was, boolean is) {
    TableDefinition definition = change.definition();
    if (!was) {
      return is
          ? Optional.of(new Change(definition, Op.CREATE, null, change.after(), change.commit()))
          : Optional.empty();
    }
    Row before =
        judgedOld || (is && change.before() == null)
            ? change.before()
            : definition.rowOf(change.oldKey());
    return Optional.of(
        new Change(
            definition,
            is ? Op.UPDATE : Op.DELETE,
            before,
            is ? change.after() : null,
            change.commit()));
  }

  private List<String> verdicts(SourceTable table, RowFilter filter, List<Row> rows) {
    if (rows.isEmpty()) {
      return List.of();
    }
    Session session = source.get();
    return session.transaction(
        () -> {
          session.execute(table.searchPath());
          return session.lines(new ChangeQueries(table).verdicts(filter, rows));
        });
  }
}

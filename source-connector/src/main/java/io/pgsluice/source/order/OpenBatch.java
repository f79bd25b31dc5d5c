package io.pgsluice.source.order;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.control.Notice;
import io.pgsluice.control.ReadStep;
import io.pgsluice.control.RunStart;
import io.pgsluice.control.TableStatus;
import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.source.pgoutput.LogEvent;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The batch being filled, and the stream's position. */
final class OpenBatch {
  private final RunStart runStart;
  private final Output output;
  private final InstantSource clock;
  private final Map<TableName, ReadStep> steps = new LinkedHashMap<>();
  private final Map<TableName, Notice> notices = new LinkedHashMap<>();
  private final Set<TableName> withRows = new HashSet<>();
  private BatchId id;
  private Lsn from;
  private Lsn position;
  private long lastCommitMillis;
  private long openedMillis;
  private long changes;

  OpenBatch(String run, RunStart runStart, Lsn start, Output output, InstantSource clock) {
    this.runStart = runStart;
    this.output = output;
    this.clock = clock;
    id = new BatchId(run, 0);
    from = start;
    position = start;
    openedMillis = clock.millis();
  }

  BatchId id() {
    return id;
  }

  Lsn from() {
    return from;
  }

  Lsn position() {
    return position;
  }

  boolean passed(Lsn point) {
    return !position.before(point);
  }

  void reach(LogEvent.Reached reached) {
    position = position.max(reached.position());
    lastCommitMillis = Math.max(lastCommitMillis, reached.commitMillis());
  }

  void add(Change change) {
    withRows.add(change.definition().table());
    changes++;
    output.add(id, change);
  }

  void addRead(TableDefinition definition, Collection<Row> rows) {
    Commit now = new Commit(position, 0, clock.millis());
    rows.forEach(row -> add(new Change(definition, Op.READ, null, row, now)));
  }

  void addClearing(TableDefinition definition) {
    add(new Change(definition, Op.TRUNCATE, null, null, new Commit(position, 0, clock.millis())));
  }

  void define(TableDefinition definition) {
    output.define(definition);
  }

  /** Makes this batch a step of a read. Two steps in one batch are one. */
  void step(TableDefinition definition, ReadStep step) {
    output.define(definition);
    ReadStep first = id.equals(step.previous()) ? steps.getOrDefault(step.table(), step) : step;
    steps.put(
        step.table(),
        new ReadStep(
            step.table(),
            step.topic(),
            step.read(),
            step.sync(),
            step.definition(),
            first.previous(),
            step.estimatedRows(),
            step.last()));
  }

  void notice(Notice notice) {
    // A later notice must not take the place of a new definition, which is told only once.
    notices.merge(
        notice.table(),
        notice,
        (earlier, later) ->
            later.status() == TableStatus.INTERRUPTED || later.definition() != null
                ? later
                : later.with(earlier.definition()));
    // A sink takes notices before steps, and must not revive a read that the notice ends.
    if (notice.status() == TableStatus.INTERRUPTED) {
      steps.remove(notice.table());
    }
  }

  /**
   * A read begins in a batch that has nothing of its table yet, so that a sink can take batches
   * whole.
   */
  boolean touches(TableName table) {
    return withRows.contains(table) || steps.containsKey(table);
  }

  boolean tells(TableName table) {
    return notices.containsKey(table);
  }

  boolean empty() {
    return withRows.isEmpty() && steps.isEmpty() && notices.isEmpty();
  }

  int tables() {
    return withRows.size();
  }

  long changes() {
    return changes;
  }

  long leastMillis() {
    return output.leastBatchMillis();
  }

  long ageMillis() {
    return clock.millis() - openedMillis;
  }

  void close(String prefix, ResumePoint resumePoint) {
    long asOf = lastCommitMillis == 0 ? clock.millis() : lastCommitMillis;
    output.close(
        new Barrier(
            prefix,
            resumePoint.history(),
            resumePoint.timeline(),
            runStart,
            id,
            from,
            position,
            asOf,
            0,
            List.of(),
            List.copyOf(steps.values()),
            List.copyOf(notices.values())),
        resumePoint);
    steps.clear();
    notices.clear();
    withRows.clear();
    id = id.next();
    from = position;
    lastCommitMillis = 0;
    changes = 0;
    openedMillis = clock.millis();
  }
}

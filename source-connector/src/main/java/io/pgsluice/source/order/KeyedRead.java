package io.pgsluice.source.order;

import io.pgsluice.model.Change;
import io.pgsluice.model.Key;
import io.pgsluice.model.Snapshot;
import io.pgsluice.source.read.Chunk;
import io.pgsluice.source.read.KeyRange;
import io.pgsluice.source.read.TableReader;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a keyed table in chunks while its changes flow.
 *
 * <p>A chunk is emitted once the stream has passed its snapshot, patched with the changes that the
 * snapshot missed, so its rows are as they stand at that point of the log. Ranges are emitted in
 * key order, so one key says how far the read has come.
 */
final class KeyedRead implements TableRead {
  /** A query under way. Its snapshot will see at least what {@code floor} does. */
  private record Query(CompletableFuture<Chunk> chunk, Snapshot floor) {
    Snapshot snapshot() {
      return chunk.isDone() ? chunk.join().snapshot() : floor;
    }

    boolean spoilt(Journal changes) {
      return chunk.isDone() && !changes.canPatch(snapshot());
    }

    boolean ready(OpenBatch batch, Journal changes) {
      return chunk.isDone() && !spoilt(changes) && batch.passed(chunk.join().watermark());
    }
  }

  private record RangeQuery(KeyRange range, Query query) {}

  private record KeyQuery(List<Key> keys, Query query) {}

  private final SourceTable table;
  private final TableReader reader;
  private final int chunkRows;
  private final Steps steps;
  private final Deque<RangeQuery> ranges = new ArrayDeque<>();
  private KeyQueue queue = new KeyQueue();

  private @Nullable Key after;
  private boolean rangesDone;
  private @Nullable Journal journal;
  private @Nullable RangePlan plan;
  private @Nullable KeyQuery keyQuery;

  KeyedRead(Steps steps, TableReader reader, int chunkRows) {
    this.table = steps.table();
    this.reader = reader;
    this.chunkRows = chunkRows;
    this.steps = steps;
  }

  static KeyedRead resume(
      SourceTable table, TableReader reader, int chunkRows, TableProgress.Bookmark bookmark) {
    KeyedRead read =
        new KeyedRead(
            new Steps(table, bookmark.id(), bookmark.sync(), bookmark.lastStep()),
            reader,
            chunkRows);
    read.after = bookmark.after();
    read.rangesDone = bookmark.rangesDone();
    bookmark.queue().forEach(read.queue::add);
    return read;
  }

  @Override
  public void observe(Change change) {
    if (journal != null) {
      journal.add(change);
    }
    // Only Postgres can order keys, so while any range is unread the old key counts as unread.
    if (change.changesKey()
        && change.newRow().partial()
        && (!rangesDone || queue.contains(change.oldKey()))) {
      queue.add(change.newKey());
    }
    if (queue.overflowed()) {
      cancel();
      queue = new KeyQueue();
      after = null;
      rangesDone = false;
    }
  }

  @Override
  public boolean aboutToBegin() {
    return !steps.begun();
  }

  @Override
  public boolean advance(OpenBatch batch, int lanes) {
    if (!steps.begun()) {
      steps.add(batch, false);
    }

    Journal changes = journal == null ? new Journal(table, reader) : journal;
    journal = changes;
    if (!changes.settled()) {
      return false;
    }
    retakeWhatCannotBePatched(changes);
    advanceRanges(batch, changes, lanes);
    advanceQueue(batch, changes);
    if (rangesDone && queue.empty()) {
      steps.add(batch, true);
      return true;
    }
    List<Snapshot> inUse = queries().map(Query::snapshot).toList();
    inUse.forEach(changes::learn);
    changes.prune(inUse);
    return false;
  }

  @Override
  public Optional<TableProgress.Bookmark> bookmark() {
    return steps.bookmark(after, rangesDone, queue.keys());
  }

  /** Drops what is under way. The read can go on from what it has emitted. */
  @Override
  public void cancel() {
    queries().forEach(query -> query.chunk().cancel(false));
    ranges.clear();
    keyQuery = null;
    plan = null;
    journal = null;
  }

  private void retakeWhatCannotBePatched(Journal changes) {
    for (int left = ranges.size(); left > 0; left--) {
      RangeQuery next = ranges.removeFirst();
      ranges.addLast(next.query().spoilt(changes) ? query(next.range(), changes) : next);
    }
    if (keyQuery != null && keyQuery.query().spoilt(changes)) {
      keyQuery = null;
    }
  }

  private void advanceRanges(OpenBatch batch, Journal changes, int lanes) {
    if (rangesDone) {
      return;
    }
    RangePlan planner = plan == null ? new RangePlan(table, reader, after, chunkRows) : plan;
    plan = planner;
    if (!ranges.isEmpty() && ranges.getFirst().query().ready(batch, changes)) {
      RangeQuery first = ranges.removeFirst();
      Chunk chunk = first.query().chunk().join();
      planner.learn(chunk);
      emit(batch, changes, chunk);
      after =
          chunk.complete()
              ? first.range().through()
              : table.placeOf(chunk.rows().get(chunk.rows().size() - 1));
      if (!chunk.complete()) {
        ranges.addFirst(query(new KeyRange(after, first.range().through()), changes));
      }
    }
    if (ranges.size() < lanes) {
      planner.next(batch).ifPresent(range -> ranges.addLast(query(range, changes)));
    }
    rangesDone = ranges.isEmpty() && planner.exhausted();
  }

  private void advanceQueue(OpenBatch batch, Journal changes) {
    KeyQuery asked = keyQuery;
    if (asked != null && asked.query().ready(batch, changes)) {
      Chunk chunk = asked.query().chunk().join();
      PatchedChunk patched = emit(batch, changes, chunk);
      if (chunk.complete()) {
        asked.keys().stream()
            .filter(key -> !patched.incomplete().contains(key))
            .forEach(queue::remove);
      }
      patched.rows().forEach(row -> queue.remove(table.definition().keyOf(row)));
      keyQuery = null;
    }
    if (keyQuery == null && !queue.empty()) {
      keyQuery =
          new KeyQuery(queue.keys(), new Query(reader.keys(table, queue.keys()), changes.latest()));
    }
  }

  private RangeQuery query(KeyRange range, Journal changes) {
    return new RangeQuery(range, new Query(reader.range(table, range), changes.latest()));
  }

  private PatchedChunk emit(OpenBatch batch, Journal changes, Chunk chunk) {
    changes.learn(chunk.snapshot());
    PatchedChunk patched =
        PatchedChunk.of(table.definition(), chunk.rows(), changes.missedBy(chunk.snapshot()));
    steps.add(batch, false);
    batch.addRead(table.definition(), patched.rows());
    return patched;
  }

  private Stream<Query> queries() {
    return Stream.concat(
        ranges.stream().map(RangeQuery::query), Stream.ofNullable(keyQuery).map(KeyQuery::query));
  }
}

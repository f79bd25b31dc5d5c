package io.pgsluice.source.order;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.control.RunStart;
import io.pgsluice.control.Sync;
import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Key;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.Snapshot;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.read.Chunk;
import io.pgsluice.source.read.KeyRange;
import io.pgsluice.source.read.LastKey;
import io.pgsluice.source.read.ReadAborted;
import io.pgsluice.source.read.Scan;
import io.pgsluice.source.read.Survey;
import io.pgsluice.source.read.TableReader;
import io.pgsluice.source.read.Writers;
import io.pgsluice.source.table.MadeUpTables;
import io.pgsluice.source.table.SourceTable;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The races between a chunk and the log, which a real server seldom produces on demand. */
class TableReadTest {
  private static final SourceTable TABLE =
      MadeUpTables.selected(
          18,
          new CatalogMember(
              1,
              new TableName("public", "t"),
              1,
              null,
              "d",
              List.of("id"),
              true,
              true,
              Map.of(),
              List.of()),
          column(1, "id"),
          column(2, "body"));
  private static final Snapshot BEFORE_100 = Snapshot.parse("100:100:");

  private final Set<String> openWriters = new HashSet<>();
  private final Deque<CompletableFuture<Chunk>> chunks = new ArrayDeque<>();
  private final List<Object> asked = new ArrayList<>();
  private final Scan scan = new Scan();
  private final List<Row> emitted = new ArrayList<>();
  private final OpenBatch batch =
      new OpenBatch(
          "run", RunStart.NONE, new Lsn(10), new Collector(), InstantSource.fixed(Instant.EPOCH));
  private final KeyedRead read =
      new KeyedRead(new Steps(TABLE, "read", Sync.CDC, null), new Reader(), 10);

  @Test
  void waitsForTheWritersThatCameBefore() {
    openWriters.add("old");
    advance();
    assertThat(asked).isEmpty();

    openWriters.clear();
    openWriters.add("newer");
    advance();
    assertThat(asked).containsExactly(new KeyRange(null, key("z")));
  }

  @Test
  void holdsAChunkUntilTheLogHasPassedItAndPatchesWhatItMissed() {
    advance();
    read.observe(change(99, Op.UPDATE, null, Row.of("a", "seen, and overtaken")));
    read.observe(change(100, Op.UPDATE, null, Row.of("b", "new")));
    read.observe(change(101, Op.DELETE, Row.of("c", null), null));
    answer(BEFORE_100, 20, true, Row.of("a", "old"), Row.of("b", "old"), Row.of("c", "old"));
    assertThat(advance()).isFalse();
    assertThat(emitted).isEmpty();

    batch.reach(new LogEvent.Reached(new Lsn(20), 0));
    assertThat(advance()).isTrue();
    assertThat(emitted).containsExactlyInAnyOrder(Row.of("a", "old"), Row.of("b", "new"));
  }

  @Test
  void followsAKeyThatMovedWithUnchangedCellsUntilItsRowIsRead() {
    advance();
    read.observe(change(99, Op.UPDATE, Row.of("m", null), partial("zz")));
    answer(BEFORE_100, 10, true);
    assertThat(advance()).isFalse();
    assertThat(read.bookmark().orElseThrow().queue()).containsExactly(key("zz"));

    read.observe(change(100, Op.UPDATE, Row.of("zz", null), partial("zzz")));
    answer(Snapshot.parse("101:101:"), 10, true);
    assertThat(advance()).isFalse();
    answer(Snapshot.parse("101:101:"), 10, true, Row.of("zzz", "whole"));
    assertThat(advance()).isTrue();
    assertThat(asked).endsWith(List.of(key("zz")), List.of(key("zzz")));
    assertThat(emitted).containsExactly(Row.of("zzz", "whole"));
  }

  @Test
  void goesOnAfterTheLastRowOfAChunkThatWasCutShort() {
    advance();
    answer(BEFORE_100, 10, false, Row.of("a", "wide"));
    assertThat(advance()).isFalse();
    assertThat(asked).endsWith(new KeyRange(key("a"), key("z")));
    assertThat(read.bookmark().orElseThrow().after()).isEqualTo(key("a"));
  }

  @Test
  void readsAChunkAgainWhenTheMissedChangesWereTooManyToKeep() {
    advance();
    read.observe(change(100, Op.UPDATE, null, Row.of("b", "x".repeat(17 << 20))));
    answer(BEFORE_100, 10, true, Row.of("b", "stale"));
    openWriters.add("the next large transaction");
    assertThat(advance()).isFalse();
    assertThat(emitted).isEmpty();
    assertThat(asked).containsExactly(new KeyRange(null, key("z")), new KeyRange(null, key("z")));

    answer(Snapshot.parse("101:101:"), 10, true, Row.of("b", "fresh"));
    assertThat(advance()).isTrue();
    assertThat(emitted).containsExactly(Row.of("b", "fresh"));
  }

  @Test
  void keylessScanIsPatchedWithWhatWasEmittedBeforeItsReadBegan() {
    ScanRead keyless = scanning();
    keyless.observe(change(100, Op.UPDATE, Row.of("twin", null), Row.of("renamed", null)));
    keyless.observe(change(101, Op.CREATE, null, Row.of("brief", null)));
    keyless.observe(change(102, Op.DELETE, Row.of("brief", null), null));
    finishScan(Row.of("twin", null), Row.of("twin", null));

    assertThat(IntStream.range(0, 3).anyMatch(i -> keyless.advance(batch, 1))).isTrue();
    assertThat(emitted).containsExactlyInAnyOrder(Row.of("twin", null), Row.of("renamed", null));
  }

  @Test
  void truncationEndsAScanReadWhoseScanHasFinished() {
    ScanRead keyless = scanning();
    finishScan(Row.of("ghost", null));
    keyless.advance(batch, 1);
    keyless.observe(change(100, Op.TRUNCATE, null, null));

    assertThatThrownBy(() -> keyless.advance(batch, 1)).hasCauseInstanceOf(ReadAborted.class);
    assertThat(emitted).isEmpty();
  }

  private ScanRead scanning() {
    ScanRead keyless = new ScanRead(new Steps(TABLE, "read", Sync.CDC, null), new Reader());
    keyless.advance(batch, 1);
    return keyless;
  }

  private void finishScan(Row... rows) {
    scan.start().complete(new Scan.Start(BEFORE_100, new Lsn(10)));
    scan.offer(List.of(rows));
    scan.end().complete(true);
  }

  private boolean advance() {
    return IntStream.range(0, 5).anyMatch(i -> read.advance(batch, 1));
  }

  private void answer(Snapshot snapshot, long watermark, boolean complete, Row... rows) {
    chunks.remove().complete(new Chunk(snapshot, new Lsn(watermark), List.of(rows), 100, complete));
  }

  private static Change change(long xid, Op op, Row before, Row after) {
    return new Change(TABLE.definition(), op, before, after, new Commit(new Lsn(5), xid, 0));
  }

  private static Row partial(String id) {
    return Row.of(new String[] {id, null}, BitSet.valueOf(new long[] {2}));
  }

  private static Key key(String id) {
    return new Key(List.of(id));
  }

  private static CatalogColumn column(int number, String name) {
    return new CatalogColumn(
        number, name, 25, -1, "text", 25, -1, "text", "", "", null, List.of(), Map.of(), "", 0);
  }

  private final class Collector implements Output {
    @Override
    public void define(TableDefinition definition) {}

    @Override
    public void add(BatchId id, Change change) {
      emitted.add(change.newRow());
    }

    @Override
    public void close(Barrier barrier, ResumePoint resumePoint) {}
  }

  private final class Reader implements TableReader {
    @Override
    public CompletableFuture<Survey> survey(SourceTable table, int chunkRows) {
      throw new AssertionError("A table that follows the log needs none");
    }

    @Override
    public CompletableFuture<Writers> writers(SourceTable table, boolean pause) {
      return CompletableFuture.completedFuture(
          new Writers(Set.copyOf(openWriters), Snapshot.parse("90:90:")));
    }

    @Override
    public CompletableFuture<LastKey> lastKey(SourceTable table) {
      return CompletableFuture.completedFuture(new LastKey(Optional.of(key("z")), new Lsn(10)));
    }

    @Override
    public CompletableFuture<Optional<Key>> boundary(SourceTable table, KeyRange range, int rows) {
      return CompletableFuture.completedFuture(Optional.empty());
    }

    @Override
    public CompletableFuture<Chunk> range(SourceTable table, KeyRange range) {
      return ask(range);
    }

    @Override
    public CompletableFuture<Chunk> keys(SourceTable table, List<Key> keys) {
      return ask(keys);
    }

    @Override
    public Scan scan(SourceTable table) {
      return scan;
    }

    private CompletableFuture<Chunk> ask(Object query) {
      asked.add(query);
      chunks.add(new CompletableFuture<>());
      return chunks.getLast();
    }
  }
}

package io.pgsluice.harness.simulation;

import io.pgsluice.model.Key;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Row;
import io.pgsluice.source.read.Chunk;
import io.pgsluice.source.read.KeyRange;
import io.pgsluice.source.read.LastKey;
import io.pgsluice.source.read.Scan;
import io.pgsluice.source.read.Survey;
import io.pgsluice.source.read.TableReader;
import io.pgsluice.source.read.Writers;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Window;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Stands in for the lanes. A query's snapshot and its answer each come at some later step. */
final class SlowReader implements TableReader {
  private record Job(Table table, Runnable work) {}

  private final Database database;
  private final Fate fate;
  private final List<Job> jobs = new ArrayList<>();

  SlowReader(Database database, Fate fate) {
    this.database = database;
    this.fate = fate;
  }

  void step() {
    if (!jobs.isEmpty()) {
      int index = fate.below(jobs.size());
      if (!database.locked(jobs.get(index).table())) {
        jobs.remove(index).work().run();
      }
    }
  }

  @Override
  public CompletableFuture<Writers> writers(SourceTable table, boolean pause) {
    return query(
        table, rows -> new Writers(database.writers(Table.of(table.name())), database.snapshot()));
  }

  @Override
  public CompletableFuture<Survey> survey(SourceTable table, int chunkRows) {
    return query(
        table,
        rows -> {
          boolean chunks = table.definition().keyed() && !fate.oneIn(4);
          return new Survey(
              rows.isEmpty() && table.window() != null
                  ? Survey.Route.NO_ROWS
                  : chunks ? Survey.Route.CHUNKS : Survey.Route.ONE_QUERY,
              database.visible(Table.of(table.name())).values().stream()
                  .map(row -> row.cell(1))
                  .max(String::compareTo)
                  .orElse(null),
              database.open().stream().map(String::valueOf).collect(Collectors.toSet()),
              false,
              database.oldestXid(),
              0);
        });
  }

  @Override
  public CompletableFuture<LastKey> lastKey(SourceTable table) {
    return query(
        table,
        rows ->
            new LastKey(
                rows.stream().reduce((earlier, later) -> later).map(table::placeOf),
                watermark(table)));
  }

  @Override
  public CompletableFuture<Optional<Key>> boundary(SourceTable table, KeyRange range, int count) {
    return query(
        table, rows -> within(table, rows, range).skip(count - 1L).findFirst().map(table::placeOf));
  }

  @Override
  public CompletableFuture<Chunk> range(SourceTable table, KeyRange range) {
    return query(table, rows -> chunk(table, within(table, rows, range).toList()));
  }

  @Override
  public CompletableFuture<Chunk> keys(SourceTable table, List<Key> keys) {
    return query(
        table,
        rows ->
            chunk(table, rows.stream().filter(row -> keys.contains(table.placeOf(row))).toList()));
  }

  @Override
  public Scan scan(SourceTable source) {
    Table table = Table.of(source.name());
    Scan scan = new Scan();
    later(
        table,
        () -> {
          List<Row> rows = rows(source);
          scan.start().complete(new Scan.Start(database.snapshot(), watermark(source)));
          scan.offer(rows.subList(0, rows.size() / 2));
          later(
              table,
              () -> {
                if (fate.strikes(Fault.SOURCE_DISCONNECT, 8)) {
                  scan.abort("another session needs its lock");
                }
                scan.offer(rows.subList(rows.size() / 2, rows.size()));
                scan.end().complete(true);
              });
        });
    return scan;
  }

  private Lsn watermark(SourceTable table) {
    return table.followsLog() ? database.end() : Lsn.ZERO;
  }

  /** In the order of a read. */
  private List<Row> rows(SourceTable table) {
    Window window = table.window();
    Collection<Row> all = database.visible(Table.of(table.name())).values();
    return window == null
        ? List.copyOf(all)
        : all.stream()
            .filter(
                row ->
                    (window.low() == null || row.cell(1).compareTo(window.low()) >= 0)
                        && Database.writerOf(row) >= window.sinceXid())
            .sorted(Comparator.comparing(row -> row.cell(1)))
            .toList();
  }

  private Chunk chunk(SourceTable table, List<Row> rows) {
    boolean complete = rows.isEmpty() || !fate.oneIn(6);
    return new Chunk(
        database.snapshot(), watermark(table), complete ? rows : rows.subList(0, 1), 100, complete);
  }

  private <T> CompletableFuture<T> query(SourceTable source, Function<List<Row>, T> query) {
    Table table = Table.of(source.name());
    CompletableFuture<T> result = new CompletableFuture<>();
    later(
        table,
        () -> {
          T answer = query.apply(rows(source));
          if (fate.oneIn(3)) {
            later(table, () -> result.complete(answer));
          } else {
            result.complete(answer);
          }
        });
    return result;
  }

  private void later(Table table, Runnable work) {
    jobs.add(new Job(table, work));
  }

  /** The first cell of a place decides, since no two rows share it. */
  private static Stream<Row> within(SourceTable table, List<Row> rows, KeyRange range) {
    return rows.stream()
        .filter(
            row -> {
              String place = table.placeOf(row).cells().get(0);
              return place.compareTo(range.through().cells().get(0)) <= 0
                  && (range.after() == null || place.compareTo(range.after().cells().get(0)) > 0);
            });
  }
}

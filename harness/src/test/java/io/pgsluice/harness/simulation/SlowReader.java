package io.pgsluice.harness.simulation;

import io.pgsluice.model.Key;
import io.pgsluice.model.Row;
import io.pgsluice.source.read.Chunk;
import io.pgsluice.source.read.KeyRange;
import io.pgsluice.source.read.LastKey;
import io.pgsluice.source.read.Scan;
import io.pgsluice.source.read.TableReader;
import io.pgsluice.source.read.Writers;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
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
  public CompletableFuture<LastKey> lastKey(SourceTable table) {
    return query(
        table,
        rows ->
            new LastKey(
                Optional.ofNullable(rows.lastEntry()).map(last -> key(last.getKey())),
                database.end()));
  }

  @Override
  public CompletableFuture<Optional<Key>> boundary(SourceTable table, KeyRange range, int count) {
    return query(
        table,
        rows -> within(rows, range).skip(count - 1L).findFirst().map(row -> key(row.cell(0))));
  }

  @Override
  public CompletableFuture<Chunk> range(SourceTable table, KeyRange range) {
    return query(table, rows -> chunk(within(rows, range).toList()));
  }

  @Override
  public CompletableFuture<Chunk> keys(SourceTable table, List<Key> keys) {
    return query(
        table,
        rows ->
            chunk(rows.values().stream().filter(row -> keys.contains(key(row.cell(0)))).toList()));
  }

  @Override
  public Scan scan(SourceTable source) {
    Table table = Table.of(source.name());
    Scan scan = new Scan();
    later(
        table,
        () -> {
          List<Row> rows = List.copyOf(database.visible(table).values());
          scan.snapshot().complete(database.snapshot());
          scan.offer(rows.subList(0, rows.size() / 2));
          later(
              table,
              () -> {
                if (fate.strikes(Fault.SOURCE_DISCONNECT, 8)) {
                  scan.abort("another session needs its lock");
                }
                scan.offer(rows.subList(rows.size() / 2, rows.size()));
                scan.watermark().complete(database.end());
              });
        });
    return scan;
  }

  private Chunk chunk(List<Row> rows) {
    boolean complete = rows.isEmpty() || !fate.oneIn(6);
    return new Chunk(
        database.snapshot(), database.end(), complete ? rows : rows.subList(0, 1), 100, complete);
  }

  private <T> CompletableFuture<T> query(
      SourceTable source, Function<NavigableMap<String, Row>, T> query) {
    Table table = Table.of(source.name());
    CompletableFuture<T> result = new CompletableFuture<>();
    later(
        table,
        () -> {
          T answer = query.apply(database.visible(table));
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

  private static Stream<Row> within(NavigableMap<String, Row> rows, KeyRange range) {
    return rows.headMap(range.through().cells().get(0), true).values().stream()
        .filter(
            row ->
                range.after() == null || row.cell(0).compareTo(range.after().cells().get(0)) > 0);
  }

  private static Key key(String id) {
    return new Key(List.of(id));
  }
}

package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Scope;
import io.pgsluice.control.Sync;
import io.pgsluice.source.config.Schedule;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.source.read.TableReader;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Window;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts and resumes one run's reads. */
final class Reads {
  private final SourceConfig config;
  private final String run;
  private final TableReader reader;
  private final InstantSource clock;
  private int started;

  Reads(SourceConfig config, String run, TableReader reader, InstantSource clock) {
    this.config = config;
    this.run = run;
    this.reader = reader;
    this.clock = clock;
  }

  Schedule schedule(SourceTable table) {
    return Schedule.of(config.settings(), table.name());
  }

  /** When a sync was asked for, if that is after the last one's start. */
  long askedFor(SourceTable table, TableProgress.Synced last) {
    return config
        .settings()
        .get(SyncSettings.AT, table.name())
        .map(Instant::toEpochMilli)
        .filter(at -> at > last.startedMillis())
        .orElse(Schedule.NEVER);
  }

  long nowMillis() {
    return clock.millis();
  }

  /**
   * {@code last} is the sync before, unless the table needs a whole read at once. {@code sent} is
   * false if no consumer can have rows of it.
   */
  TableRead start(SourceTable table, TableProgress.@Nullable Synced last, boolean sent) {
    if (table.followsLog()) {
      return read(steps(table, Sync.of(null, table.shape().leafOids())).clearing(sent));
    }
    long since = last == null ? 0 : last.startedMillis();
    long now = Math.max(clock.millis(), since + 1);
    CursorState cursor =
        table.selection().cursor() == null ? null : last == null ? CursorState.NONE : last.cursor();
    Sync.Kind kind =
        cursor == null
            ? Sync.Kind.REFRESH
            : last == null ? Sync.Kind.BASELINE : Sync.Kind.INCREMENT;
    Sync sync = new Sync(kind, table.selection().generation() + ":" + since, now, since);
    long slot = last == null ? now : schedule(table).slotAt(now, last.slotMillis());
    return new SyncRead(
        steps(table.within(window(sync, last)), sync).clearing(sync.whole()),
        reader,
        chunkRows(table),
        new TableProgress.Synced(slot, now, cursor));
  }

  TableRead start(SourceTable table, Scope scope) {
    return read(steps(table.limitedTo(scope), Sync.of(scope, table.shape().leafOids())));
  }

  private TableRead read(Steps steps) {
    return steps.table().definition().keyed()
        ? new KeyedRead(steps, reader, chunkRows(steps.table()))
        : new ScanRead(steps, reader);
  }

  SourceConfig config() {
    return config;
  }

  TableRead resume(
      SourceTable table, TableProgress.@Nullable Synced last, TableProgress.Bookmark bookmark) {
    return table.followsLog()
        ? KeyedRead.resume(table, reader, chunkRows(table), bookmark)
        : SyncRead.resume(
            table.within(window(bookmark.sync(), last)), reader, chunkRows(table), bookmark);
  }

  /**
   * A dead run may have read a partition that its offset does not tell of, and that is gone again.
   */
  void sweep(SourceTable table, List<Long> stored, OpenBatch batch) {
    List<Long> known =
        Stream.concat(stored.stream(), table.shape().leafOids().stream()).distinct().toList();
    steps(table, Sync.of(table.shape().uncovered(), known)).add(batch, true);
  }

  /** Tells a sink that changes follow, with a read that holds no row. */
  void announce(SourceTable table, OpenBatch batch) {
    steps(table, Sync.CHANGES_ONLY).add(batch, true);
  }

  private Steps steps(SourceTable table, Sync sync) {
    started++;
    return new Steps(table, run + "_" + started, sync, null);
  }

  private static @Nullable Window window(Sync sync, TableProgress.@Nullable Synced last) {
    return sync.increment() ? requireNonNull(requireNonNull(last).cursor()).window() : null;
  }

  private int chunkRows(SourceTable table) {
    return config.settings().get(SourceConfig.CHUNK_ROWS, table.name());
  }
}

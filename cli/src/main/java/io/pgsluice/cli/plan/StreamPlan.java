package io.pgsluice.cli.plan;

import io.pgsluice.cli.document.Guarantee;
import io.pgsluice.cli.report.Words;
import io.pgsluice.config.Settings;
import io.pgsluice.control.Sync;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.config.Writing;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.source.table.SourceTable;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one table would be replicated.
 *
 * @param whyRead why it would be read whole, if it would
 */
public record StreamPlan(
    String name,
    String read,
    String write,
    Guarantee guarantee,
    String reason,
    @Nullable String whyRead) {
  private record Promise(Guarantee guarantee, String reason) {}

  static StreamPlan of(SourceTable table, SinkConfig sink, @Nullable String whyRead) {
    SyncSettings.Mode mode = table.selection().mode();
    Promise promise = promise(mode, table.definition().keyed());
    String reason =
        promise.reason()
            + (table.selection().skipsFirstRead() ? "; earlier rows are not read" : "")
            + (sink.commitsEachTable() && table.followsLog()
                ? "; committed apart from other tables"
                : "")
            + (sink.keepsDeadLetters() ? "; rejected rows go to the dead letters" : "")
            + (table.selection().paused() ? "; paused" : "");
    return new StreamPlan(
        table.name().toString(),
        mode.typed(),
        Words.of(writing(table, sink).mode()),
        promise.guarantee(),
        reason,
        whyRead);
  }

  static Writing writing(SourceTable table, SinkConfig sink) {
    Sync.Kind kind =
        switch (table.selection().mode()) {
          case CDC -> Sync.Kind.CDC;
          case INCREMENTAL -> Sync.Kind.INCREMENT;
          case FULL_REFRESH -> Sync.Kind.REFRESH;
        };
    return Writing.of(sink, table.definition(), new Sync(kind, "", 0, 0));
  }

  /** For any table that these settings could select. */
  static Guarantee weakest(Settings source) {
    return Stream.of(SyncSettings.Mode.values())
        .filter(mode -> source.anywhere(SyncSettings.SYNC, mode))
        .map(mode -> promise(mode, false).guarantee())
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  private static Promise promise(SyncSettings.Mode mode, boolean keyed) {
    return switch (mode) {
      case CDC -> new Promise(Guarantee.EXACTLY_ONCE, "each change in the log lands once");
      case FULL_REFRESH ->
          new Promise(
              Guarantee.EFFECTIVELY_ONCE,
              "rows as each sync finds them; changes in between are not seen");
      case INCREMENTAL ->
          keyed
              ? new Promise(
                  Guarantee.EFFECTIVELY_ONCE,
                  "syncs overlap and repeats are dropped by key; deletes are not seen")
              : new Promise(
                  Guarantee.AT_LEAST_ONCE,
                  "with no key, an updated row is added beside its earlier version");
    };
  }
}

package io.pgsluice.harness.benchmark;

import java.util.List;
import java.util.function.Consumer;

/** Each way to read and to write, on one table. */
final class Modes {
  static final String NAME = "modes";

  /** {@code again} is what makes the source sync once more, if that is timed too. */
  private record Mode(String name, String source, String sink, String again) {}

  private static final String CURSOR = "sync=incremental\ncursor=sold_at";
  private static final List<Mode> ALL =
      List.of(
          new Mode("cdc, merge", "", "", ""),
          new Mode("cdc, append", "", "write.mode=append", ""),
          new Mode("refresh, overwrite", "sync=full_refresh", "", "read.generation=1"),
          new Mode("refresh, merge", "sync=full_refresh", "write.mode=merge", ""),
          new Mode("refresh, append", "sync=full_refresh", "write.mode=append", ""),
          new Mode("incremental, merge", CURSOR, "", "schedule.every=5s"),
          new Mode("incremental, append", CURSOR, "write.mode=append", ""));

  private Modes() {}

  static void race(Track track, Sluice sluice, Scenario sales, Consumer<Timing> out) {
    race(track, sluice, sales, ALL, warmUp -> {});
    race(track, sluice, sales, ALL, out);
  }

  private static void race(
      Track track, Sluice sluice, Scenario sales, List<Mode> modes, Consumer<Timing> out) {
    for (Mode mode : modes) {
      track.on(
          sluice,
          sales,
          replication -> {
            replication.source().execute("create index on items (sold_at)");
            replication.useExample(sluice.example());
            replication.setSource(mode.source());
            replication.setSink(mode.sink());
            out.accept(
                track.time(mode.name(), sluice, replication, sales.rows(), replication::start));
            if (!mode.again().isEmpty()) {
              Track.write(
                  replication,
                  "update items set version = 1, sold_at = clock_timestamp() where id % 2 = 0");
              replication.source().execute("vacuum analyze");
              replication.setSource(mode.again());
              out.accept(
                  track.time(
                      mode.name() + ", again",
                      sluice,
                      replication,
                      mode.source().equals(CURSOR) ? sales.rows() / 2 : sales.rows(),
                      replication::start));
            }
          });
    }
  }
}

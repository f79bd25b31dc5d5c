package io.pgsluice.cli.cutover;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.cli.pipeline.Patience;
import io.pgsluice.cli.pipeline.Progress;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.source.config.CaptureSettings;
import io.pgsluice.source.config.SourceConfig;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** Brings the last of the source's writes to the target, and sees that no more come. */
record Drain(Progress progress) {
  private static final String WRITERS =
      """
      select 'process ' || pid from pg_stat_activity where datname = current_database() and backend_xid is not null
        and backend_type is distinct from 'autovacuum worker' and application_name !~ '^pgsluice'
      union all select 'prepared transaction ' || transaction from pg_prepared_xacts where database = current_database()\
      """;

  /**
   * The capture finds roles, and some DDL, only by comparing. That is not left to its next turn.
   */
  void describeNow(boolean schemaToo) {
    SourceConfig config = progress.databases().pipeline().sourceConfig();
    if (config.capture().any()) {
      progress
          .databases()
          .source()
          .text(
              "select pgsluice.compare(?, ?)::text",
              schemaToo && config.capture().schema(),
              config.settings().get(CaptureSettings.PASSWORDS));
    }
  }

  /** Changes with any DDL that the capture describes. */
  String catalogVersion() {
    Session source = progress.databases().source();
    return Catalog.version(source)
        + (progress.databases().pipeline().sourceConfig().capture().schema()
            ? source.text("select pgsluice.catalog_version()")
            : "");
  }

  /**
   * Returns once the target has caught up twice, with no row between and no transaction left that
   * has written.
   */
  Position untilQuiet(Duration longest) {
    AtomicReference<Position> last = new AtomicReference<>(progress.catchUp());
    new Patience(longest)
        .until(
            () -> {
              List<String> writers = progress.databases().source().texts(WRITERS);
              Position next = progress.catchUp();
              return rowsBetween(last.getAndSet(next), next)
                  ? Optional.of("Writes have not stopped: rows still arrive. Nothing is sealed.")
                  : writers.stream()
                      .findFirst()
                      .map(
                          writer ->
                              "Writes have not stopped: "
                                  + writer
                                  + " has some that are not committed. Nothing is sealed.");
            });
    return requireNonNull(last.get());
  }

  /** A batch takes one sequence more than it has rows. */
  static boolean rowsBetween(Position earlier, Position later) {
    return !earlier.runStart().equals(later.runStart())
        || later.sequence() - earlier.sequence() != later.batch() - earlier.batch();
  }
}

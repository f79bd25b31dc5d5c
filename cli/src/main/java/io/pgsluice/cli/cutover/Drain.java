package io.pgsluice.cli.cutover;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Patience;
import io.pgsluice.cli.pipeline.Progress;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.ddl.CaptureCalls;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** Brings the last of the source's writes to the target, and sees that no more come. */
final class Drain {
  private static final Patience WHILE_STOPPED = new Patience(Duration.ofSeconds(15));
  private static final String WRITERS =
      """
      select 'process ' || pid from pg_stat_activity where datname = current_database() and backend_xid is not null
        and backend_type is distinct from 'autovacuum worker'
      union all select 'prepared transaction ' || transaction from pg_prepared_xacts where database = current_database()\
      """;

  private final Progress progress;
  private final Databases databases;
  private final SourceConfig config;
  private String described = "";
  private int alterations;

  Drain(Progress progress) {
    this.progress = progress;
    this.databases = progress.databases();
    this.config = databases.pipeline().sourceConfig();
  }

  /** Until the target has the catalog and the rows as they are now. */
  void catchUp() {
    catchUp(progress);
  }

  /** Rises each time that the catalog is found changed. */
  int alterations() {
    return alterations;
  }

  /**
   * Returns once the target has caught up twice, with no row between, no DDL and no transaction
   * left that has written.
   */
  Position untilQuiet() {
    Progress hurried =
        new Progress(progress.deployment(), databases, WHILE_STOPPED, progress.tell());
    AtomicReference<Position> last = new AtomicReference<>(catchUp(hurried));
    WHILE_STOPPED.until(
        () -> {
          List<String> writers = databases.source().texts(WRITERS);
          Position next = catchUp(hurried);
          return rowsBetween(last.getAndSet(next), next) || !described.equals(catalogVersion())
              ? Optional.of("Writes have not stopped: changes still arrive.")
              : writers.stream()
                  .findFirst()
                  .map(
                      writer ->
                          "Writes have not stopped: "
                              + writer
                              + " has some that are not committed.");
        });
    return requireNonNull(last.get());
  }

  /** A batch takes one sequence more than it has rows. */
  static boolean rowsBetween(Position earlier, Position later) {
    return !earlier.runStart().equals(later.runStart())
        || later.sequence() - earlier.sequence() != later.batch() - earlier.batch();
  }

  private Position catchUp(Progress waiting) {
    waiting.until(this::describe);
    return waiting.catchUp();
  }

  /**
   * The capture finds roles, and some DDL, only by comparing. That is not left to its next turn.
   */
  private Optional<String> describe() {
    String version = catalogVersion();
    boolean altered = !version.equals(described);
    try {
      if (config.capture().any()) {
        CaptureCalls.compare(databases.source(), config, altered && config.capture().schema());
      }
    } catch (SluiceException e) {
      if (!e.lockTimedOut()) {
        throw e;
      }
      return Optional.of("DDL on the source has yet to commit.");
    }
    described = version;
    alterations += altered ? 1 : 0;
    return Optional.empty();
  }

  private String catalogVersion() {
    return config.capture().schema()
        ? CaptureCalls.catalogVersion(databases.source())
        : Catalog.version(databases.source());
  }
}

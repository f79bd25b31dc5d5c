package io.pgsluice.source.run;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.slot.Publisher;
import io.pgsluice.source.table.Look;
import io.pgsluice.source.table.SourceTable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the catalog now and then, or when asked, and keeps the latest news for the run's thread.
 */
final class CatalogWatcher {
  private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** A large catalog is looked at less often, so that looking takes at most 2% of the time. */
  private static final int REST_PER_LOOK = 50;

  private final SessionHolder catalog;
  private final Publisher publisher;
  private final Feed feed;
  private final AtomicBoolean asked = new AtomicBoolean();
  private final AtomicReference<Look> news = new AtomicReference<>();
  private List<?> lastSeen = List.of();
  private long nextLookNanos;

  /**
   * The server's snapshot before the last look that found all well. No catalog changes while it
   * lasts.
   */
  private @Nullable Snapshot quietUnder;

  CatalogWatcher(SessionHolder catalog, Publisher publisher, Feed feed) {
    this.feed = feed;
    this.catalog = catalog;
    this.publisher = publisher;
  }

  /** Its position is one that no earlier run has reached, given that this run holds the slot. */
  Look first() {
    List<SourceTable> tables = publisher.sync(catalog.get());
    lastSeen = essence(tables);
    nextLookNanos = System.nanoTime() + PERIOD_NANOS;
    return new Look(tables, feed.watermark(true), catalog.get().standby());
  }

  void lookAgain() {
    asked.set(true);
  }

  Optional<Look> takeNews() {
    return Optional.ofNullable(news.getAndSet(null));
  }

  void lookIfDue() {
    long started = System.nanoTime();
    if (news.get() != null || (!asked.get() && started < nextLookNanos)) {
      return;
    }
    boolean wanted = asked.getAndSet(false);
    try {
      Snapshot snapshot = catalog.get().snapshot();
      // A standby's snapshot does not list the open transactions.
      if (!wanted && snapshot.equals(quietUnder) && !catalog.get().standby()) {
        nextLookNanos = started + PERIOD_NANOS;
        return;
      }
      List<SourceTable> tables = publisher.sync(catalog.get());
      if (wanted || !essence(tables).equals(lastSeen)) {
        news.set(new Look(tables, feed.watermark(false), catalog.get().standby()));
        lastSeen = essence(tables);
      } else if (tables.stream().allMatch(table -> table.problem() == null)) {
        nextLookNanos = (System.nanoTime() - started) * REST_PER_LOOK + started;
        quietUnder = snapshot;
      }
      nextLookNanos = Math.max(nextLookNanos, System.nanoTime() + PERIOD_NANOS);
    } catch (SluiceException e) {
      // Describing a table can meet DDL on it.
      if (!e.lockTimedOut() && !e.catalogMoved()) {
        throw e.during("Cannot look at the catalog");
      }
      asked.set(true);
    }
  }

  private static List<?> essence(List<SourceTable> tables) {
    return tables.stream()
        .map(table -> Arrays.asList(table.fingerprint(), table.problem()))
        .toList();
  }
}

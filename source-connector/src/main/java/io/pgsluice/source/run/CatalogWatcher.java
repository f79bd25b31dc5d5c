package io.pgsluice.source.run;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.ddl.Pace;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.slot.Publisher;
import io.pgsluice.source.table.Look;
import io.pgsluice.source.table.Shape;
import io.pgsluice.source.table.SourceTable;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at the catalog when it has changed, or when asked, and keeps the news for the run's thread.
 */
final class CatalogWatcher {

  private static final long VISIBLE_WITHIN_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Ten seconds' worth or more. A migration's DDL causes fewer. */
  private static final int LASTING_FAILURES = 100;

  private static final Logger LOG = LoggerFactory.getLogger(CatalogWatcher.class);

  private final SessionHolder catalog;
  private final Publisher publisher;
  private final Feed feed;
  private final AtomicBoolean asked = new AtomicBoolean();
  private final Queue<Look> news = new ConcurrentLinkedQueue<>();

  /** For each table, a snapshot from before it was last described. */
  private final Map<Long, Snapshot> describedUnder = new HashMap<>();

  private Map<Long, SourceTable> known = Map.of();
  private Set<Long> leaves;
  private int failures;
  private String version = "";
  private @Nullable Snapshot quietUnder;
  private final Pace checks = Pace.steady(System::nanoTime);
  private final Pace looks = Pace.saving(System::nanoTime);

  CatalogWatcher(SessionHolder catalog, Publisher publisher, Feed feed, List<Shape> stored) {
    this.feed = feed;
    this.catalog = catalog;
    this.publisher = publisher;
    this.leaves = withRows(stored);
  }

  /** Its position is one that no earlier run has reached, given that this run holds the slot. */
  synchronized Look first() {
    try {
      return report(describe(), true);
    } catch (SluiceException e) {
      throw e.catalogMoved()
          ? SluiceException.retriable("Cannot look at the catalog: " + e.reason())
          : e;
    }
  }

  void lookAgain() {
    asked.set(true);
  }

  Optional<Look> takeNews() {
    return Optional.ofNullable(news.poll());
  }

  synchronized void lookIfDue() {
    if (news.isEmpty()) {
      boolean wanted = asked.getAndSet(false);
      attempt(
          () -> {
            if (wanted || changed()) {
              look(wanted);
            }
          });
    }
  }

  /** Makes news if the table is no longer as the last look found it. */
  synchronized void verify(LogEvent.Unsure unsure) {
    SourceTable table = known.get(unsure.oid());
    Snapshot earlier = describedUnder.get(unsure.oid());
    // A standby's snapshot does not list the open transactions.
    if (table == null
        || (earlier != null && earlier.sees(unsure.xid()) && !catalog.get().standby())) {
      return;
    }
    attempt(
        () -> {
          Snapshot snapshot = seeing(unsure.xid());
          if (Catalog.describe(catalog.get(), unsure.oid()).stream()
              .anyMatch(table.catalog()::sameAs)) {
            describedUnder.put(unsure.oid(), snapshot);
          } else {
            look(false);
          }
        });
  }

  /** A commit can be streamed a moment before it is visible. */
  private Snapshot seeing(long xid) {
    long deadline = System.nanoTime() + VISIBLE_WITHIN_NANOS;
    Snapshot snapshot = catalog.get().snapshot();
    while (!snapshot.sees(xid) && System.nanoTime() < deadline) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
      snapshot = catalog.get().snapshot();
    }
    return snapshot;
  }

  private boolean changed() {
    long started = System.nanoTime();
    if (!checks.due() || !looks.due()) {
      return false;
    }
    Session session = catalog.get();
    Snapshot snapshot = session.snapshot();
    // A problem can pass with no trace in the catalog, as another session's lock does.
    boolean changed =
        known.values().stream().anyMatch(table -> table.problem() != null)
            || ((session.standby() || !snapshot.equals(quietUnder))
                && !Catalog.version(session).equals(version));
    quietUnder = changed ? null : snapshot;
    checks.workedSince(started);
    return changed;
  }

  private void look(boolean wanted) {
    long started = System.nanoTime();
    List<SourceTable> tables = describe();
    if (wanted || !essence(tables).equals(essence(known.values()))) {
      news.add(report(tables, false));
    } else {
      known = byOid(tables);
    }
    if (!wanted) {
      looks.workedSince(started);
    }
  }

  private List<SourceTable> describe() {
    Snapshot snapshot = catalog.get().snapshot();
    String before = Catalog.version(catalog.get());
    List<SourceTable> tables = publisher.sync(catalog.get());
    version = before;
    describedUnder.clear();
    tables.forEach(table -> describedUnder.put(table.catalog().oid(), snapshot));
    return tables;
  }

  private Look report(List<SourceTable> tables, boolean fresh) {
    Set<Long> found = leavesOf(tables.stream().map(SourceTable::shape));
    // In this order: a change before the position, to a partition that is empty after it, was
    // undone.
    Lsn position = feed.watermark(fresh);
    Set<Long> empty =
        empty(
            found.stream()
                .filter(oid -> !leaves.contains(oid))
                .mapToLong(Long::longValue)
                .toArray());
    Look look = new Look(tables, position, catalog.get().standby(), empty);
    known = byOid(tables);
    leaves = withRows(tables.stream().map(SourceTable::shape).toList());
    return look;
  }

  /** A partition that is locked counts as having rows. */
  private Set<Long> empty(long[] oids) {
    try {
      return Set.copyOf(
          catalog
              .get()
              .query(
                  "select oid from unnest(?::int8[]) oid where pg_relation_size(oid::oid) = 0",
                  row -> row.getLong(1),
                  (Object) oids));
    } catch (SluiceException e) {
      if (!e.lockTimedOut()) {
        throw e;
      }
      return Set.of();
    }
  }

  private void attempt(Runnable work) {
    try {
      work.run();
      failures = 0;
    } catch (SluiceException e) {
      // Describing a table can meet DDL on it.
      if (!e.lockTimedOut() && !e.catalogMoved()) {
        throw e.during("Cannot look at the catalog");
      }
      if (++failures == LASTING_FAILURES) {
        LOG.warn(
            "Table changes wait, since the catalog cannot be looked at: {}. It is tried again until"
                + " that passes",
            e.reason());
      }
      describedUnder.clear();
      asked.set(true);
    }
  }

  /** A table that becomes a partition may have rows in a mirror, even if it is empty here. */
  private static Set<Long> withRows(List<Shape> shapes) {
    return Stream.concat(shapes.stream().map(Shape::oid), leavesOf(shapes.stream()).stream())
        .collect(Collectors.toSet());
  }

  private static Set<Long> leavesOf(Stream<Shape> shapes) {
    return shapes
        .flatMap(shape -> shape.leaves().stream())
        .map(Shape.Leaf::oid)
        .collect(Collectors.toSet());
  }

  private static Map<Long, SourceTable> byOid(List<SourceTable> tables) {
    return tables.stream()
        .collect(Collectors.toMap(table -> table.catalog().oid(), table -> table));
  }

  private static Set<?> essence(Collection<SourceTable> tables) {
    return tables.stream()
        .map(
            table ->
                Arrays.asList(table.shape(), table.catalog().root().identity(), table.problem()))
        .collect(Collectors.toSet());
  }
}

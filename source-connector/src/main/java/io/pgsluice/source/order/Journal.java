package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.Change;
import io.pgsluice.model.Snapshot;
import io.pgsluice.source.read.TableReader;
import io.pgsluice.source.read.Writers;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the changes of one table that were emitted while a snapshot might still miss them.
 *
 * <p>Once {@link #settled}, every emitted change that a later snapshot cannot see is in here. That
 * holds because it first waits out the transactions that wrote before it started.
 */
final class Journal {
  private static final long MAX_WEIGHT = 16 << 20;

  private final SourceTable table;
  private final TableReader reader;
  private final List<Change> changes = new ArrayList<>();
  private long weight;
  private @Nullable CompletableFuture<Writers> asked;
  private @Nullable Set<String> earlierWriters;
  private @Nullable Snapshot latest;

  Journal(SourceTable table, TableReader reader) {
    this.table = table;
    this.reader = reader;
    this.asked = reader.writers(table, false);
  }

  void add(Change change) {
    if (!overflowed()) {
      changes.add(change);
      weight += change.weight();
    }
  }

  /** An overflowed journal is of no use: drop what was read under it, and start another. */
  boolean overflowed() {
    return weight > MAX_WEIGHT;
  }

  boolean settled() {
    if (asked != null && asked.isDone()) {
      Writers writers = asked.join();
      if (earlierWriters == null) {
        earlierWriters = new HashSet<>(writers.transactions());
      }
      earlierWriters.retainAll(writers.transactions());
      latest = writers.snapshot();
      prune(List.of());
      asked = earlierWriters.isEmpty() ? null : reader.writers(table, true);
    }
    return asked == null;
  }

  /** Any snapshot taken from now on sees all that this one does. */
  Snapshot latest() {
    return requireNonNull(latest);
  }

  void learn(Snapshot snapshot) {
    if (latest().xmax() <= snapshot.xmax()) {
      latest = snapshot;
    }
  }

  List<Change> missedBy(Snapshot snapshot) {
    return changes.stream().filter(change -> !snapshot.sees(change.commit().xid())).toList();
  }

  /** Forgets what the snapshots in use and all future ones see. */
  void prune(List<Snapshot> inUse) {
    changes.removeIf(
        change -> {
          long xid = change.commit().xid();
          return latest().sees(xid) && inUse.stream().allMatch(snapshot -> snapshot.sees(xid));
        });
    weight = changes.stream().mapToLong(Change::weight).sum();
  }
}

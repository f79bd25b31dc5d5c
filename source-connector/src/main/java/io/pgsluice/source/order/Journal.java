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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the changes of one table that were emitted while a snapshot might still miss them.
 *
 * <p>Once {@link #settled}, it knows every emitted transaction that a later snapshot cannot see.
 * That holds because it first waits out the transactions that wrote before it started.
 */
final class Journal {
  private static final long MAX_WEIGHT = 16 << 20;

  private final SourceTable table;
  private final TableReader reader;
  private final List<Change> changes = new ArrayList<>();

  /** Transactions whose changes were too many to keep. */
  private final Set<Long> forgotten = new HashSet<>();

  private long weight;
  private @Nullable CompletableFuture<Writers> asked;
  private @Nullable Set<String> earlierWriters;
  private @Nullable Snapshot latest;

  Journal(SourceTable table, TableReader reader) {
    this.table = table;
    this.reader = reader;
    if (table.followsLog()) {
      asked = reader.writers(table, false);
    } else {
      latest = new Snapshot(0, Set.of());
    }
  }

  void add(Change change) {
    if (forgotten.contains(change.commit().xid())) {
      return;
    }
    changes.add(change);
    weight += change.weight();
    if (weight > MAX_WEIGHT) {
      changes.forEach(kept -> forgotten.add(kept.commit().xid()));
      changes.clear();
      weight = 0;
    }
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

  /** Whether all that the snapshot missed is still here. If not, its rows must be read again. */
  boolean canPatch(Snapshot snapshot) {
    return forgotten.stream().allMatch(snapshot::sees);
  }

  List<Change> missedBy(Snapshot snapshot) {
    return changes.stream().filter(change -> !snapshot.sees(change.commit().xid())).toList();
  }

  /** Drops what the snapshots in use and all future ones see. */
  void prune(List<Snapshot> inUse) {
    Predicate<Long> seenByAll =
        xid -> latest().sees(xid) && inUse.stream().allMatch(snapshot -> snapshot.sees(xid));
    changes.removeIf(change -> seenByAll.test(change.commit().xid()));
    forgotten.removeIf(seenByAll);
    weight = changes.stream().mapToLong(Change::weight).sum();
  }
}

package io.pgsluice.sink.epoch;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.StagedBarrier;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Under {@code commit.scope=stream}, commits each table on its own, ahead of the epoch that then
 * takes the barriers. While a table is locked that epoch waits, and the other tables go on through
 * later barriers.
 */
final class Streams {
  /**
   * How far the tables that are not locked have come, given the applied position. It only spares
   * going there again.
   */
  private record Frontier(
      Position applied, Position reached, long nextOffset, Set<TableName> locked) {}

  private final SinkConfig config;
  private final Readiness readiness;
  private @Nullable Frontier frontier;

  Streams(SinkConfig config, Readiness readiness) {
    this.config = config;
    this.readiness = readiness;
  }

  /** Returns whether every table has had its share of the next epoch. */
  boolean advance(Target target, List<StagedBarrier> ready, Map<Partition, Long> progress) {
    Position applied = target.books().fenced(Epoch::endingAt).end();
    Frontier first = pass(target, new Frontier(applied, applied, 0, Set.of()), ready);
    if (first.locked().isEmpty()) {
      frontier = null;
      return true;
    }
    Frontier from =
        frontier != null
                && frontier.applied().equals(applied)
                && frontier.locked().equals(first.locked())
                && frontier.nextOffset() > first.nextOffset()
            ? frontier
            : first;
    do {
      frontier = from;
      from =
          pass(
              target, from, readiness.staged(target.books().barriers(from.nextOffset()), progress));
    } while (from.nextOffset() > frontier.nextOffset());
    return false;
  }

  /** It stops at a gap, which concerns all tables. */
  private Frontier pass(Target target, Frontier from, List<StagedBarrier> ready) {
    Epoch epoch =
        Epoch.plan(
            from.reached(),
            ready.stream().map(StagedBarrier::barrier).toList(),
            config.settings().get(SinkConfig.COMMIT_MAX_BYTES));
    if (epoch.taken().isEmpty() || epoch.gap().isPresent()) {
      return from;
    }
    Tables tables = new Tables(config, target);
    Set<TableName> locked = new HashSet<>(from.locked());
    tables
        .shares(epoch)
        .forEach(
            (table, shares) -> {
              if (!locked.contains(table)) {
                target
                    .books()
                    .fenced(
                        applied -> {
                          if (!applied.equals(from.applied())) {
                            throw SluiceException.retriable("Another task has applied an epoch");
                          }
                          if (!tables.applyAhead(table, shares, applied, epoch.end())) {
                            locked.add(table);
                          }
                          return Epoch.endingAt(applied);
                        });
              }
            });
    return new Frontier(
        from.applied(), epoch.end(), ready.get(epoch.taken().size() - 1).offset() + 1, locked);
  }
}

package io.pgsluice.source.config;

import io.pgsluice.config.Settings;
import io.pgsluice.model.Digest;
import io.pgsluice.model.TableName;
import java.time.Duration;
import java.util.Optional;

/**
 * When a table's syncs are due. Each fills a slot, and the next slot follows from that one alone.
 *
 * @param every zero if it is not set
 */
public record Schedule(TableName table, Duration every, Optional<Cron> cron, Duration jitter) {
  public static final long NEVER = Long.MAX_VALUE;

  /** A table's own schedule wins over the connector's, whatever their kinds. */
  public static Schedule of(Settings settings, TableName table) {
    boolean ownInterval =
        settings.override(SyncSettings.EVERY, table).isPresent()
            && settings.override(SyncSettings.CRON, table).isEmpty();
    return new Schedule(
        table,
        settings.get(SyncSettings.EVERY, table).orElse(Duration.ZERO),
        ownInterval ? Optional.empty() : settings.get(SyncSettings.CRON, table),
        settings.get(SyncSettings.JITTER, table));
  }

  /** The jitter is the same after a restart, and differs between tables. */
  public long dueAfter(long slot) {
    long next =
        cron.map(times -> times.after(slot))
            .orElse(every.isZero() ? NEVER : slot + every.toMillis());
    return next == NEVER || jitter.isZero()
        ? next
        : next + Long.parseLong(Digest.of(table + "@" + next, 14), 16) % jitter.toMillis();
  }

  /**
   * The slot of a sync that starts now. Those that were missed are passed over, and a late start
   * shifts no later one.
   */
  public long slotAt(long now, long previousSlot) {
    return cron.isPresent() || every.isZero()
        ? now
        : now - Math.floorMod(now - previousSlot, every.toMillis());
  }
}

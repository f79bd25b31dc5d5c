package io.pgsluice.source.slot;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.source.config.SourceConfig;
import java.time.InstantSource;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches the slot from another connection than the one that creates or streams it. */
public final class SlotWatch {
  private static final Logger LOG = LoggerFactory.getLogger(SlotWatch.class);
  private static final long LOG_MILLIS = 60_000;

  /** {@code cap} is negative if the server sets none. */
  public record Usage(int reader, Lsn end, long retained, long cap) {}

  private final SourceConfig config;
  private final InstantSource clock;
  private long nextLogMillis;

  public SlotWatch(SourceConfig config, InstantSource clock) {
    this.config = config;
    this.clock = clock;
  }

  /** What the backend that creates the slot is waiting for. */
  public Optional<String> creationWait(Session observer, int creator) {
    if (observer.standby()) {
      return Optional.of(
          logged(
              "Creating slot "
                  + config.slot()
                  + " waits to hear of the primary's open transactions, and for them to end. If the"
                  + " primary is idle, run there: SELECT pg_log_standby_snapshot();"));
    }
    return observer
        .first(
            """
            select case when pid is null then 'a prepared transaction; see pg_prepared_xacts'
              else format('the open transaction of process %s (role %s). End it, or run: SELECT pg_terminate_backend(%s);',
                pid, usename, pid) end
            from unnest(pg_blocking_pids(?)) blocker left join pg_stat_activity on pid = blocker\
            """,
            row -> row.getString(1), creator)
        .map(blocker -> logged("Creating slot " + config.slot() + " waits for " + blocker));
  }

  /**
   * Throws if the server has given the stream up, which a connection that hangs would never tell.
   */
  public Usage usage(Session observer, int sender) {
    return observer
        .first(
            """
            select active_pid, latest::text, (latest - restart_lsn)::int8, pg_size_bytes(current_setting('max_slot_wal_keep_size'))
            from pg_replication_slots, coalesce(case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end) latest
            where slot_name = ?\
            """,
            row ->
                new Usage(
                    row.getInt(1), Lsn.parse(row.getString(2)), row.getLong(3), row.getLong(4)),
            config.slot())
        .filter(found -> found.reader() == sender)
        .orElseThrow(() -> SluiceException.retriable("The source ended the replication stream"));
  }

  /** About the WAL that the slot retains. */
  public Optional<String> warning(Usage usage) {
    boolean capped = usage.cap() >= 0;
    if (usage.retained()
        <= (capped ? usage.cap() / 4 * 3 : config.settings().get(SourceConfig.WAL_WARNING_SIZE))) {
      return Optional.empty();
    }
    return Optional.of(
        logged(
            "Slot "
                + config.slot()
                + " retains "
                + (usage.retained() >> 20)
                + " MiB of WAL, "
                + (capped
                    ? "and is invalidated past max_slot_wal_keep_size, which is "
                        + (usage.cap() >> 20)
                        + " MiB."
                    : "and no max_slot_wal_keep_size keeps it from filling the disk.")
                + " Look for a paused connector, a slow Kafka or a long transaction."));
  }

  private synchronized String logged(String warning) {
    if (clock.millis() >= nextLogMillis) {
      LOG.warn("{}", warning);
      nextLogMillis = clock.millis() + LOG_MILLIS;
    }
    return warning;
  }
}

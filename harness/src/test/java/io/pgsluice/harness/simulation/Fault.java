package io.pgsluice.harness.simulation;

/**
 * What can go wrong. Each seed has a random set of these, since all at once would hide the rare
 * paths.
 */
enum Fault {
  SOURCE_CRASH,
  SOURCE_DISCONNECT,
  SOURCE_ZOMBIE,
  STALE_OFFSET,
  RESENT_BATCH,
  SINK_CRASH,
  SINK_ZOMBIE,
  REBALANCE,
  LAGGING_PARTITION,
  FAILED_COMMIT,
  LOST_COMMIT_REPLY,
  TARGET_CRASH,
  TRUNCATION,
  NEW_READ,
  SOURCE_RESET,
  SINK_RESET,
  RETENTION,
  TOPIC_MADE_AGAIN,
  SLOT_MADE_AGAIN,
  PAUSE,
  LOCKED_TABLE;

  boolean needsMixedSeed() {
    return this == PAUSE || this == LOCKED_TABLE;
  }

  /** Whether it destroys data, so that a person may have to ask for a new read. */
  boolean destroys() {
    return this == RETENTION || this == TOPIC_MADE_AGAIN || this == SLOT_MADE_AGAIN;
  }
}

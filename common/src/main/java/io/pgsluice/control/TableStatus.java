package io.pgsluice.control;

/** What the source has sent of a table. */
public enum TableStatus {
  /** It awaits a read. A copy from an earlier one still gets every change. */
  UNREAD,
  /** It awaits a read, and its changes have a gap, so a copy stands still until then. */
  INTERRUPTED,
  /** It has been read, and no other read is planned. */
  LOADED,
  /** In notices only: it is paused, and a copy has missed nothing so far. */
  PAUSED,
  /** In notices only: its sync has failed, and a later one will make up for that. */
  FAILED
}

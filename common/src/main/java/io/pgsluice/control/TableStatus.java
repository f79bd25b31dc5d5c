package io.pgsluice.control;

/** What the source has sent of a table. */
public enum TableStatus {
  /** It awaits a read. A copy from an earlier one still gets every change. */
  UNREAD,
  /** It awaits a read, and its changes have a gap, so a copy stands still until then. */
  INTERRUPTED,
  /** It has been read, and no other read is planned. */
  LOADED
}

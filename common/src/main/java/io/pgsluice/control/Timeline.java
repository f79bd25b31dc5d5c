package io.pgsluice.control;

import io.pgsluice.model.Lsn;

/**
 * The server's timeline, which changes when a standby is promoted.
 *
 * @param forked where it left the timeline that the source followed before. What that one held from
 *     there on is undone
 */
public record Timeline(long number, Lsn forked) {
  public static Timeline first(long number) {
    return new Timeline(number, Lsn.ZERO);
  }
}

package io.pgsluice.cli.verify;

import java.util.List;

/**
 * A row that looked different once, which it may have done only because the target lags.
 *
 * <p><b>No false alarm:</b> it differs only if, after the target had caught up with what the source
 * held, neither end wrote it until the target had caught up again.
 */
final class Suspect {
  /** What a look makes of it. */
  enum Finding {
    EQUAL,
    DIFFERS,
    OPEN
  }

  private final List<String> cells;
  private Seen atSource;
  private boolean sourceRested;
  private Seen atTarget = Seen.NOTHING;

  Suspect(List<String> cells, Seen atSource) {
    this.cells = cells;
    this.atSource = atSource;
  }

  List<String> cells() {
    return cells;
  }

  /**
   * {@code target} was read once it had caught up with the last look at the source, and {@code
   * source} after that.
   */
  Finding look(Seen target, Seen source) {
    if (target.sameRows(atSource) || target.sameRows(source)) {
      return Finding.EQUAL;
    }
    boolean rested = sourceRested && target.equals(atTarget);
    sourceRested = source.equals(atSource);
    atSource = source;
    atTarget = target;
    return rested && sourceRested ? Finding.DIFFERS : Finding.OPEN;
  }

  /** Whether the next look can find it to differ. */
  boolean rests() {
    return sourceRested;
  }

  /** Of the target. */
  String kind() {
    return atTarget.rows() < atSource.rows()
        ? "missing"
        : atTarget.rows() > atSource.rows() ? "extra" : "changed";
  }
}

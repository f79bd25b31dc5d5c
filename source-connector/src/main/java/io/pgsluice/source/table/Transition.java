package io.pgsluice.source.table;

import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A change of a table that a look has found, and that the stream has yet to pass.
 *
 * @param from what the table was before
 * @param until past this point of the log no change has an earlier shape
 * @param predecessors if a read is to follow, the transactions whose changes are still sent
 * @param emptyAt for each new partition that was taken to need no read, where the log stood before
 *     it was found empty
 */
public record Transition(
    Shape from, Lsn until, @Nullable LongPredicate predecessors, Map<Long, Lsn> emptyAt) {
  public boolean covers(Commit commit) {
    return commit.lsn().before(until);
  }

  public boolean endsInRead() {
    return predecessors != null;
  }

  /**
   * Whether the partition must have been truncated since this commit wrote to it, which the log
   * does not tell.
   */
  public boolean emptiedAfter(long leaf, Commit commit) {
    return commit.lsn().before(emptyAt.getOrDefault(leaf, Lsn.ZERO));
  }
}

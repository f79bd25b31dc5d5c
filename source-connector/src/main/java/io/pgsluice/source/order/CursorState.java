package io.pgsluice.source.order;

import io.pgsluice.source.read.Survey;
import io.pgsluice.source.table.Window;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's next increment starts.
 *
 * <p><b>Late commits:</b> a mark becomes the lower limit only once every transaction that began
 * before it has ended, and a sync has read the table since.
 *
 * @param candidate a higher mark, which waits for such transactions
 */
public record CursorState(Window window, @Nullable Candidate candidate) {
  /** A mark, and the transactions that may yet commit rows below it. */
  public record Candidate(@Nullable String mark, Set<String> open) {}

  static final CursorState NONE = new CursorState(new Window(null, 0, 0), null);

  /** The state once the sync that began with this survey is complete. */
  CursorState after(Survey survey) {
    Candidate latest = new Candidate(survey.mark(), survey.open());
    if (!survey.blind() && survey.open().isEmpty()) {
      return new CursorState(survey.from(survey.mark()), null);
    }
    if (candidate != null
        && !survey.blind()
        && Collections.disjoint(candidate.open(), survey.open())) {
      return new CursorState(survey.from(candidate.mark()), latest);
    }
    return new CursorState(survey.from(window.low()), candidate == null ? latest : candidate);
  }
}

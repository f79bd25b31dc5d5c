package io.pgsluice.source.run;

import io.pgsluice.model.Lsn;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Transition;
import java.util.List;
import java.util.Optional;

/** What makes a run the only one of its source, and what it gets from the log. */
interface Feed extends AutoCloseable {
  /** Takes over from earlier runs. {@code handedOver} is how far this task's came. */
  ResumePoint open(Optional<ResumePoint> handedOver);

  /** Throws unless the run is still the only one. Returns a warning, if there is one. */
  Optional<String> check();

  /** A position past all that is visible now. If {@code fresh}, no earlier run has passed it. */
  Lsn watermark(boolean fresh);

  /** Whether no source of its prefix can have sent anything before. */
  boolean firstEver();

  void follow(List<SourceTable> tables, List<Transition> pending);

  /** What has arrived. Takes a few milliseconds at most. */
  List<LogEvent> poll();

  /** From any thread. */
  @Override
  void close();
}

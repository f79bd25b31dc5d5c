package io.pgsluice.cli.pipeline;

import io.pgsluice.cli.connect.ConnectorStatus;
import io.pgsluice.cli.report.Words;
import java.util.stream.Stream;

/** What is asked of a connector. A stopped one has no tasks. */
public enum State {
  RUNNING,
  PAUSED,
  STOPPED;

  /** One that has failed or has no worker was asked to run. */
  public static State of(ConnectorStatus status) {
    return Stream.of(PAUSED, STOPPED)
        .filter(state -> Words.of(state).equals(status.connector().state()))
        .findAny()
        .orElse(RUNNING);
  }
}

package io.pgsluice.cli.document;

import com.fasterxml.jackson.annotation.JsonValue;
import io.pgsluice.cli.report.Words;

/** What a stream promises of each change, weakest first. */
public enum Guarantee {
  AT_LEAST_ONCE,
  EFFECTIVELY_ONCE,
  EXACTLY_ONCE;

  public boolean below(Guarantee other) {
    return compareTo(other) < 0;
  }

  @JsonValue
  @Override
  public String toString() {
    return Words.of(this);
  }
}

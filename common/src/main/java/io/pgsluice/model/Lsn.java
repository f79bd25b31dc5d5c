package io.pgsluice.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import org.postgresql.replication.LogSequenceNumber;

/** A position in the write-ahead log. */
public record Lsn(long value) {
  public static final Lsn ZERO = new Lsn(0);

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Lsn parse(String text) {
    return new Lsn(LogSequenceNumber.valueOf(text).asLong());
  }

  public boolean before(Lsn other) {
    return Long.compareUnsigned(value, other.value) < 0;
  }

  public Lsn max(Lsn other) {
    return before(other) ? other : this;
  }

  @JsonValue
  @Override
  public String toString() {
    return LogSequenceNumber.valueOf(value).asString();
  }
}

package io.pgsluice.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.pgsluice.failure.SluiceException;
import java.util.regex.Pattern;
import org.postgresql.replication.LogSequenceNumber;

/** A position in the write-ahead log. */
public record Lsn(long value) {
  public static final Lsn ZERO = new Lsn(0);
  private static final Pattern FORM = Pattern.compile("\\p{XDigit}{1,8}/\\p{XDigit}{1,8}");

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Lsn parse(String text) {
    // The driver reads text without a slash as 0/0, and drops digits that do not fit.
    if (!FORM.matcher(text).matches()) {
      throw SluiceException.fatal("An LSN is not two hexadecimal numbers, as in 16/B374D848");
    }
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

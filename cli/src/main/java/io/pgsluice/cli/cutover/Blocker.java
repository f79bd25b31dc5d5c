package io.pgsluice.cli.cutover;

import com.fasterxml.jackson.annotation.JsonValue;
import io.pgsluice.cli.report.Words;
import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.stream.Stream;

/** Something that the new primary would lack. */
public record Blocker(Kind kind, String text, boolean acknowledged) {
  /** What is acknowledged together. */
  public enum Kind {
    WAITING,
    HOLDS,
    DIFFERENCES,
    EMPTY_VIEWS,
    PASSWORDS,
    NOT_CARRIED,
    SCHEMA_CHANGES;

    public static Kind of(String typed) {
      return Stream.of(values())
          .filter(kind -> kind.toString().equalsIgnoreCase(typed.strip().replace('_', '-')))
          .findAny()
          .orElseThrow(
              () ->
                  new IllegalArgumentException(
                      "Use any of " + Sql.list(List.of(values()), Kind::toString)));
    }

    @JsonValue
    @Override
    public String toString() {
      return Words.of(this).replace('_', '-');
    }
  }
}

package io.pgsluice.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;

/** A row's key cells, in Postgres' text form. */
public record Key(@JsonValue List<String> cells) {
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Key {}

  /** Row values stay out of logs and errors. */
  @Override
  public String toString() {
    return "Key";
  }
}

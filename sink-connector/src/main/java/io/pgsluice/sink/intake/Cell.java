package io.pgsluice.sink.intake;

import org.jspecify.annotations.Nullable;

/**
 * A foreign value as a column's text. A null has a type if its schema gives one, and else {@link
 * #UNKNOWN}.
 */
record Cell(int type, @Nullable String text) {
  static final int UNKNOWN = 0;
}

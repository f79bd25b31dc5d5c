package io.pgsluice.sink.apply;

import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.TargetTable;
import java.util.Optional;
import java.util.function.Supplier;

/** Picks the writer for a live table. */
public final class LiveWriters {
  private LiveWriters() {}

  /** Unless it is {@code whole}, the table lacks the rows from before its first change. */
  public static TableWriter of(
      Session session,
      TargetTable table,
      boolean soft,
      boolean whole,
      Optional<DeadLetters> deadLetters) {
    Supplier<TableWriter> plain =
        () -> {
          if (table.appended()) {
            return new AppendWriter(session, table, whole);
          }
          return table.definition().keyed()
              ? new KeyedWriter(session, table, soft)
              : new KeylessWriter(
                  session,
                  table,
                  soft ? KeylessWriter.Removal.SOFT : KeylessWriter.Removal.HARD,
                  whole);
        };
    return deadLetters.isPresent()
        ? new SiftingWriter(session, plain, deadLetters.get())
        : plain.get();
  }
}

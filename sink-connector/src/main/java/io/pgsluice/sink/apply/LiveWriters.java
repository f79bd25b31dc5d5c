package io.pgsluice.sink.apply;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.TableState;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Picks the writer for a live table. */
public final class LiveWriters {
  private LiveWriters() {}

  /** For one of our own source's tables. */
  public static TableWriter of(
      Session session,
      TableState state,
      TableDefinition definition,
      boolean soft,
      Optional<DeadLetters> deadLetters) {
    TableState.Live live = requireNonNull(state.live());
    TargetTable table = TargetTable.of(live, definition);
    // A partition's rows arrive some time after it is attached, and its changes at once.
    boolean whole =
        live.sync().whole()
            && (definition.keyed()
                || definition.lineage() == null
                || !definition.lineage().partitioned());
    Function<TargetTable, TableWriter> plain =
        target -> of(session, target, soft, whole, deadLetters);
    return state.holds().isEmpty() && !live.columns().contains("")
        ? plain.apply(table)
        : new HeldWriter(session, table, state.holds(), plain);
  }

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

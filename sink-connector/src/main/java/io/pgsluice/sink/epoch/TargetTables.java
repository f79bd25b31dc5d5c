package io.pgsluice.sink.epoch;

import io.pgsluice.catalog.Description;
import io.pgsluice.control.Barrier;
import io.pgsluice.control.ReadStep;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.apply.ForeignWriter;
import io.pgsluice.sink.apply.ShadowWriter;
import io.pgsluice.sink.apply.TableWriter;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The tables that an epoch writes rows to, within its transaction. */
public interface TargetTables {
  TableWriter writer(TableState state, TableDefinition definition);

  /** {@code inOrder} tells the topics that have one partition. */
  ForeignWriter foreignWriter(
      TableState state, Function<String, TableDefinition> definitions, Predicate<String> inOrder);

  TableName createShadow(TableDefinition definition, ReadStep first);

  ShadowWriter shadow(Loading loading, TableDefinition definition);

  void dropShadow(TableName shadow);

  /**
   * Returns the state with its finished read in place, or with the reason why it is not. {@code
   * sequence} is given to the rows that the read lacks.
   */
  TableState place(TableState state, TableDefinition definition, long sequence);

  /** Returns the state under the next definition, which the source says needs no read. */
  TableState follow(TableState state, TableDefinition next, long sequence);

  /** Returns the state with those of its holds ended that can be. */
  default TableState review(TableState state, long sequence) {
    return state;
  }

  /** Those of the tables that would round a value, where they ought to refuse it. */
  default Set<TableName> rounding(Collection<TableState> states) {
    return Set.of();
  }

  /** Returns the state with a hold on each column that may refuse or round a value. */
  default TableState holdMisfits(TableState state, long sequence) {
    return state;
  }

  /** Returns a state in which the table's changes get past the failure, or the same one. */
  default TableState evade(TableState state, SluiceException failure, long sequence) {
    return failure.badValue() ? holdMisfits(state, sequence) : state;
  }

  /** Whether the table is wanted at all. */
  default boolean takes(TableName table) {
    return !table.equals(Description.TABLE);
  }

  /** Whether an epoch is worth running although no barrier has come. */
  default boolean restless() {
    return false;
  }

  /** Once the descriptions are applied, and before any other table. */
  default void beforeRows() {}

  /** The table has stopped taking changes. */
  default void stopped(TableState before) {}

  default void afterRows(List<Barrier> barriers) {}

  /** After an epoch's commit. */
  default void betweenEpochs() {}

  /** Returns the state with the shadow of its held table set aside. */
  default TableState keepHeldRows(TableState state) {
    return state;
  }

  /** Until the transaction ends, gives up soon on a lock. */
  void hurry();

  /** Undoes the work if it throws. */
  TableState attempt(Supplier<TableState> work);
}

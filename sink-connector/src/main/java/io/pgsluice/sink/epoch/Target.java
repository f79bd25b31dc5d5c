package io.pgsluice.sink.epoch;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.ledger.Hold;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Entries;

/** What applying a table needs from the epoch's transaction. */
record Target(Books books, TargetTables tables) {
  static final String LOCKED = "Another session holds a lock on its table.";

  TableState state(TableName table) {
    return books.state(table).orElse(TableState.unknown(table));
  }

  TableDefinition definition(String id) {
    return books.requireDefinition(id);
  }

  Entries entries() {
    return new Entries(books::payload, this::definition);
  }

  /** Stops the live table where it is, and drops any read under way. */
  TableState interrupt(TableState state, String reason) {
    return dropRead(state, reason)
        .stopped(reason)
        .withHolds(state.holds().stream().filter(hold -> hold.kind() != Hold.Kind.TABLE).toList());
  }

  TableState dropRead(TableState state, String reason) {
    if (state.loading() != null && state.loading().sync().polled()) {
      books.syncs().interrupted(state.source(), reason);
    }
    return dropShadow(state);
  }

  TableState dropShadow(TableState state) {
    if (state.loading() != null) {
      tables.dropShadow(state.loading().shadow());
    }
    return state.withLoading(null);
  }
}

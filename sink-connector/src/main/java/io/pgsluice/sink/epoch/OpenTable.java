package io.pgsluice.sink.epoch;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.sink.apply.ShadowWriter;
import io.pgsluice.sink.apply.TableWriter;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Entry;
import org.jspecify.annotations.Nullable;

/** One table within an epoch: its state, its live table and its shadow. */
final class OpenTable {
  TableState state;
  private final Target target;
  private @Nullable TableWriter live;
  private @Nullable ShadowWriter shadow;
  private boolean placementRefused;

  OpenTable(Target target, TableState state) {
    this.target = target;
    this.state = state;
  }

  void flush() {
    if (live != null) {
      live.flush();
    }
    if (shadow != null && state.loading() != null) {
      shadow.flush();
      state = shadow.indexed() ? state.withLoading(state.loading().withIndex()) : state;
    }
  }

  /** Puts a finished read in place, as of this point between two batches. */
  void place(Position now) {
    if (!state.awaitsPlacement() || placementRefused) {
      return;
    }
    if (now.replaying()) {
      state =
          state.withReason(
              "It keeps its rows until the sink, which was reset, has caught up again.");
      return;
    }
    close();
    Loading loading = requireNonNull(state.loading());
    state = target.tables().place(state, target.definition(loading.definition()), now.sequence());
    placementRefused = state.awaitsPlacement();
    if (!placementRefused && loading.sync().polled()) {
      target.books().syncs().ended(state.source(), loading.sync().startedMillis(), loading.rows());
    }
  }

  /** Writes a change to the live table, and to the shadow of a read. */
  void write(Entry entry, long sequence) {
    follow(entry.definition(), sequence);
    if (state.current()) {
      live = live == null ? target.tables().writer(state, entry.definition()) : live;
      live.write(entry, sequence);
    }
    if (state.loading() != null) {
      shadow().write(entry, sequence);
    }
  }

  /** Definitions come in the order of the source's table changes. */
  void follow(TableDefinition next, long sequence) {
    if ((state.current() && !requireNonNull(state.live()).definition().equals(next.id()))
        || (state.loading() != null && !state.loading().definition().equals(next.id()))) {
      close();
      state = target.tables().follow(state, next, sequence);
    }
  }

  void close() {
    flush();
    live = null;
    shadow = null;
  }

  ShadowWriter shadow() {
    if (shadow == null) {
      Loading loading = requireNonNull(state.loading());
      shadow = target.tables().shadow(loading, target.definition(loading.definition()));
    }
    return shadow;
  }

  void interrupt(String reason) {
    shadow = null;
    state = target.interrupt(state, reason);
  }

  void dropRead(String reason) {
    shadow = null;
    state = target.dropRead(state, reason);
  }

  void dropShadow() {
    shadow = null;
    state = target.dropShadow(state);
  }
}

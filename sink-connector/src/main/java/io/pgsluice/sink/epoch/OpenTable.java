package io.pgsluice.sink.epoch;

import static java.util.Objects.requireNonNull;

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
    flush();
    live = null;
    shadow = null;
    Loading loading = requireNonNull(state.loading());
    state = target.tables().place(state, target.definition(loading.definition()), now.sequence());
    placementRefused = state.awaitsPlacement();
    if (!placementRefused && loading.sync().polled()) {
      target.books().syncs().ended(state.source(), loading.sync().startedMillis(), loading.rows());
    }
  }

  void writeLive(Entry entry, long sequence) {
    TableState.Live table = state.live();
    if (table == null || !state.current()) {
      return;
    }
    if (!table.definition().equals(entry.definition().id())) {
      state = state.stopped("Its definition changed at the source, which reads it again.");
      return;
    }
    if (live == null) {
      live = target.tables().writer(state, entry.definition());
    }
    live.write(entry, sequence);
  }

  void writeShadow(Entry entry, long sequence) {
    Loading loading = state.loading();
    if (loading == null) {
      return;
    }
    if (!loading.definition().equals(entry.definition().id())) {
      dropShadow();
    } else if (loading.snapshot() == null
        || loading.complete()
        || !loading.snapshot().sees(entry.commit().xid())) {
      shadow().write(entry, sequence);
    }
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

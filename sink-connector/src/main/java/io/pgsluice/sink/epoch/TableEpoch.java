package io.pgsluice.sink.epoch;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.Notice;
import io.pgsluice.control.ReadStep;
import io.pgsluice.control.TableStatus;
import io.pgsluice.model.Op;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.apply.ShadowWriter;
import io.pgsluice.sink.apply.TableWriter;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Entry;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes one table through an epoch. Changes go to the live table and to a read's shadow, and the
 * read's rows to the shadow alone.
 *
 * <p><b>Loud:</b> a table that misses a change stops, with the reason, until a new read is in
 * place.
 */
final class TableEpoch {
  private final Target target;
  private TableState state;
  private @Nullable TableWriter live;
  private @Nullable ShadowWriter shadow;
  private int sharesBegun;
  private long rowsRead;

  TableEpoch(Target target, TableState state) {
    this.target = target;
    this.state = state;
  }

  TableState apply(List<TableShare> shares, Position end) {
    for (TableShare share : shares) {
      sharesBegun++;
      apply(share);
    }
    return finish(end);
  }

  int sharesBegun() {
    return sharesBegun;
  }

  private void apply(TableShare share) {
    if (!share.subscribed) {
      if (state.takesChanges()) {
        interrupt(
            "The sink no longer reads its topic. Once it does: " + Diverged.remedy(state.source()));
      }
      return;
    }
    if (share.notice != null) {
      take(share.notice);
    }
    Epoch.Batch batch = share.batch;
    ReadStep step =
        share.step != null && admit(share.step, batch.barrier().batch()) ? share.step : null;
    if (!state.takesChanges()) {
      if (state.reason() == null) {
        state =
            state.withReason(
                "No read of it has arrived. If none is under way at the source: "
                    + Diverged.remedy(state.source()));
      }
      return;
    }
    rowsRead = 0;
    long found =
        target.entries().forEach(share.segments, entry -> write(entry, batch, step != null));
    if (found != share.records) {
      throw new Diverged(
          state.source(),
          "Only "
              + found
              + " of a batch's "
              + share.records
              + " records arrived: retention, compaction, a transform, errors.tolerance, a changed"
              + " offset or a topic made again lost the rest.");
    }
    if (step != null && state.loading() != null) {
      state = state.withLoading(state.loading().after(step, batch.barrier().batch(), rowsRead));
    }
  }

  private TableState finish(Position end) {
    if (live != null) {
      live.flush();
    }
    if (shadow != null && state.loading() != null) {
      shadow.flush();
      state = shadow.indexed() ? state.withLoading(state.loading().withIndex()) : state;
    }
    if (state.awaitsPlacement() && end.replaying()) {
      return state.withReason(
          "It keeps its rows until the sink, which was reset, has caught up again.");
    }
    return state.awaitsPlacement()
        ? target
            .tables()
            .place(
                state,
                target.definition(requireNonNull(state.loading()).definition()),
                end.sequence())
        : state;
  }

  private void take(Notice notice) {
    if (notice.status() == TableStatus.INTERRUPTED) {
      interrupt(notice.reason());
    } else if (notice.status() == TableStatus.LOADED && !state.awaitsPlacement()) {
      noReadFollows("The source has no read of it planned.");
    } else if (!state.takesChanges()) {
      state = state.withReason(notice.reason());
    }
  }

  /** Keeps an earlier cause with the same remedy, which says more. */
  private void noReadFollows(String cause) {
    dropRead();
    String remedy = Diverged.remedy(state.source());
    if (!state.current() && (state.reason() == null || !state.reason().endsWith(remedy))) {
      state = state.withReason(cause + " " + remedy);
    }
  }

  /** Returns whether the step's rows belong in the shadow. */
  private boolean admit(ReadStep step, BatchId batch) {
    Loading loading = state.loading();
    boolean sameShape = loading != null && loading.definition().equals(step.definition());
    if (sameShape && state.awaitsPlacement()) {
      return false;
    }
    // A keyed shadow has had every change, so a read that starts over can add to it. The source may
    // yet go back to the earlier one.
    if (loading != null
        && sameShape
        && (loading.continuedBy(step) || (step.previous() == null && loading.snapshot() == null))) {
      if (!loading.hasHeardFrom(step, batch.run())) {
        shadow().index();
      }
      return true;
    }
    Optional<TableDefinition> definition = target.books().definition(step.definition());
    if (step.previous() == null && definition.isPresent()) {
      dropRead();
      state =
          state
              .withReason(null)
              .withLoading(
                  Loading.begin(step, target.tables().createShadow(definition.get(), step.read())));
      return true;
    }
    if (step.last()) {
      noReadFollows("Part of its read never arrived.");
    }
    return false;
  }

  private void write(Entry entry, Epoch.Batch batch, boolean reading) {
    if (entry.inert()) {
      return;
    }
    long sequence = batch.start().sequence() + entry.sequence() + 1;
    if (entry.op() == Op.READ) {
      if (reading && state.loading() != null) {
        shadow().write(entry, sequence);
        rowsRead++;
      }
    } else if (!batch.applied(entry.commit())) {
      writeLive(entry, sequence);
      writeShadow(entry, sequence);
    }
  }

  private void writeLive(Entry entry, long sequence) {
    TableState.Live table = state.live();
    if (table == null || !state.current()) {
      return;
    }
    if (!table.definition().equals(entry.definition().id())) {
      state = state.stopped("Its definition changed at the source, which reads it again.");
      return;
    }
    if (live == null) {
      live = target.tables().writer(table, entry.definition());
    }
    live.write(entry, sequence);
  }

  private void writeShadow(Entry entry, long sequence) {
    Loading loading = state.loading();
    if (loading == null) {
      return;
    }
    if (!loading.definition().equals(entry.definition().id())) {
      dropRead();
    } else if (loading.snapshot() == null
        || loading.complete()
        || !loading.snapshot().sees(entry.commit().xid())) {
      shadow().write(entry, sequence);
    }
  }

  private ShadowWriter shadow() {
    if (shadow == null) {
      Loading loading = requireNonNull(state.loading());
      shadow = target.tables().shadow(loading, target.definition(loading.definition()));
    }
    return shadow;
  }

  private void interrupt(String reason) {
    shadow = null;
    state = target.interrupt(state, reason);
  }

  private void dropRead() {
    shadow = null;
    state = target.dropRead(state);
  }
}

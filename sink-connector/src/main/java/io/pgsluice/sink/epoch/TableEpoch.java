package io.pgsluice.sink.epoch;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.ReadStep;
import io.pgsluice.control.Sync;
import io.pgsluice.model.Op;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Entry;
import java.util.List;
import java.util.Optional;

/**
 * Takes one table through an epoch. Changes go to the live table and to a read's shadow, and the
 * read's rows to the shadow alone.
 *
 * <p><b>Loud:</b> a table that misses a change stops, with the reason, until a new read is in
 * place.
 */
final class TableEpoch {
  private final Target target;
  private final OpenTable open;
  private final Announcements announcements;
  private int sharesBegun;
  private long rowsRead;

  TableEpoch(Target target, TableState state) {
    this.target = target;
    this.open = new OpenTable(target, state);
    this.announcements = new Announcements(target, open);
  }

  TableState apply(List<TableShare> shares, Position end) {
    if (!open.state.holds().isEmpty()) {
      review((shares.isEmpty() ? end : shares.get(0).batch.start()).sequence());
    }
    for (TableShare share : shares) {
      sharesBegun++;
      open.place(share.batch.start());
      apply(share);
    }
    open.place(end);
    open.flush();
    return open.state;
  }

  int sharesBegun() {
    return sharesBegun;
  }

  /** A hold that is discarded can leave a column that rounds. */
  private void review(long sequence) {
    TableState before = open.state;
    open.state = target.tables().review(before, sequence);
    if (!open.state.holds().equals(before.holds())
        && !target.tables().rounding(List.of(open.state)).isEmpty()) {
      open.state = target.tables().holdMisfits(open.state, sequence);
    }
  }

  private void apply(TableShare share) {
    if (!share.subscribed) {
      if (open.state.takesChanges()) {
        open.interrupt(
            "The sink no longer reads its topic. Once it does: "
                + Diverged.remedy(open.state.source()));
      }
      return;
    }
    Epoch.Batch batch = share.batch;
    if (share.notice != null) {
      announcements.take(share.notice, batch.barrier());
      Optional.ofNullable(share.notice.definition())
          .flatMap(target.books()::definition)
          .ifPresent(next -> open.follow(next, batch.start().sequence()));
    }
    ReadStep step =
        share.step != null && announcements.admit(share.step, share) ? share.step : null;
    if (step != null && step.sync().kind() == Sync.Kind.CHANGES_ONLY) {
      // At once, so that this batch's changes reach the table itself.
      open.state =
          open.state.withLoading(
              requireNonNull(open.state.loading()).after(step, batch.barrier().batch(), 0));
      boolean resumed = open.state.live() != null && !batch.start().replaying();
      open.place(batch.start());
      if (resumed) {
        open.state =
            open.state.withReason(
                "It goes on with no first read, and may lack changes from before that. "
                    + Diverged.remedy(open.state.source()));
      }
      step = null;
    }
    if (!open.state.takesChanges()) {
      if (open.state.reason() == null && open.state.delay() == null) {
        open.state =
            open.state.withReason(
                "No read of it has arrived. If none is under way at the source: "
                    + Diverged.remedy(open.state.source()));
      }
      return;
    }
    rowsRead = 0;
    boolean reading = step != null;
    long found = target.entries().forEach(share.segments, entry -> write(entry, batch, reading));
    if (found != share.records) {
      throw new Diverged(
          open.state.source(),
          "Only "
              + found
              + " of a batch's "
              + share.records
              + " records arrived: retention, compaction, a transform, errors.tolerance, a changed"
              + " offset or a topic made again lost the rest.");
    }
    if (step != null && open.state.loading() != null) {
      open.state =
          open.state.withLoading(
              open.state.loading().after(step, batch.barrier().batch(), rowsRead));
    }
  }

  private void write(Entry entry, Epoch.Batch batch, boolean reading) {
    if (entry.inert()) {
      return;
    }
    long sequence = batch.start().sequence() + entry.sequence() + 1;
    if (entry.op() == Op.READ) {
      if (reading && open.state.loading() != null) {
        open.shadow().write(entry, sequence);
        rowsRead++;
      }
    } else if (!batch.applied(entry.commit())) {
      open.write(entry, sequence);
    }
  }
}

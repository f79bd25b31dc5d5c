package io.pgsluice.sink.epoch;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.Notice;
import io.pgsluice.control.ReadStep;
import io.pgsluice.control.Scope;
import io.pgsluice.control.Sync;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Acts on what barriers say of one table: the source's notices, and the steps of its reads. */
record Announcements(Target target, OpenTable open) {
  void take(Notice notice, Barrier barrier) {
    open.state = open.state.withDelay(null);
    switch (notice.status()) {
      case INTERRUPTED -> {
        if (open.state.tableHold().isPresent() && open.state.awaitsPlacement()) {
          open.close();
          open.state = target.tables().keepHeldRows(open.state);
        }
        open.interrupt(notice.reason());
      }
      case UNREAD ->
          open.state =
              open.state.takesChanges() ? open.state : open.state.withReason(notice.reason());
      case LOADED -> {
        // A source that goes back to an earlier sync may yet return to the one that is under way.
        Loading loading = open.state.loading();
        if (loading == null
            || !(loading.finished() != null || (open.state.current() && loading.sync().polled()))) {
          noReadFollows("The source has no read of it planned.");
        }
      }
      case PAUSED -> open.state = open.state.withDelay(notice.reason());
      case FAILED -> {
        target.books().syncs().failed(open.state.source(), barrier.asOfMillis(), notice.reason());
        open.state =
            (open.state.live() == null && open.state.loading() == null
                    ? open.state.withReason(null)
                    : open.state)
                .withDelay(notice.reason());
      }
    }
  }

  /** Keeps an earlier cause with the same remedy, which says more. */
  private void noReadFollows(String cause) {
    open.dropRead(cause);
    String remedy = Diverged.remedy(open.state.source());
    if (!open.state.current()
        && (open.state.reason() == null || !open.state.reason().endsWith(remedy))) {
      open.state = open.state.withReason(cause + " " + remedy);
    }
  }

  /** Returns whether the step's rows belong in the shadow. */
  boolean admit(ReadStep step, TableShare share) {
    open.state = open.state.withDelay(null);
    Loading loading =
        open.state.loading() != null && open.state.loading().definition().equals(step.definition())
            ? open.state.loading()
            : null;
    boolean begins = step.previous() == null;
    Scope scope = step.sync().scope();
    if (begins && scope != null) {
      if (scope.outside() && !needsSweep(step.sync(), scope)) {
        return false;
      }
      // The rows outside some bounds and those within others are no one scope.
      if (loading != null
          && Optional.ofNullable(loading.sync().scope()).filter(Scope::outside).isPresent()) {
        open.dropShadow();
        loading = null;
      }
      // A read that waits to be put in place takes these partitions' rows too.
      if (loading != null && loading.finished() != null) {
        open.shadow().clear(scope);
        return true;
      }
      if (!open.state.current()) {
        return false;
      }
    } else if (loading != null
        && loading.complete()
        && !(begins && (step.sync().polled() || !loading.wholeRead()))) {
      return false;
    }
    if (begins && !begin(step, share.records)) {
      return false;
    }
    if (loading != null && (loading.continuedBy(step) || loading.openTo(step))) {
      if (!loading.hasHeardFrom(step, share.batch.barrier().batch().run())) {
        open.shadow().index();
      }
      return true;
    }
    Optional<TableDefinition> definition = target.books().definition(step.definition());
    if (step.previous() == null && definition.isPresent()) {
      open.dropShadow();
      open.state =
          (step.sync().increment() || scope != null ? open.state : open.state.withReason(null))
              .withLoading(
                  Loading.begin(
                      step,
                      target.tables().createShadow(definition.get(), step),
                      definition.get().keyed()));
      return true;
    }
    if (step.last() && (open.state.loading() == null || open.state.loading().finished() == null)) {
      noReadFollows("Part of its read never arrived.");
    }
    return false;
  }

  /**
   * Only if the source has forgotten a partition. Some of its rows may lie within another's bounds
   * by now, so that is reported too.
   */
  private boolean needsSweep(Sync sweep, Scope uncovered) {
    TableState.Live live = open.state.live();
    Loading loading = open.state.loading();
    Sync had =
        loading != null && loading.finished() != null && loading.finished().partitions() != null
            ? loading.finished()
            : live == null ? null : live.sync();
    if (had == null || !open.state.takesChanges() || !sweep.forgets(had)) {
      return false;
    }
    open.state =
        open.state.withReason(
            "It may have rows of a partition that the source no longer has. "
                + Diverged.remedy(open.state.source()));
    return loading == null && uncovered.bounded();
  }

  /** Returns whether the read that begins has anything to add. */
  private boolean begin(ReadStep step, long records) {
    Sync sync = step.sync();
    TableState.Live table =
        open.state.current()
                && requireNonNull(open.state.live()).definition().equals(step.definition())
            ? open.state.live()
            : null;
    if (sync.kind() == Sync.Kind.CHANGES_ONLY) {
      return table == null;
    }
    if (sync.increment() && !follows(step, table)) {
      String cause = "One of its syncs never arrived.";
      if (open.state.current()) {
        open.interrupt(cause + " " + Diverged.remedy(open.state.source()));
      } else if (!open.state.awaitsPlacement()) {
        noReadFollows(cause);
      }
      return false;
    }
    if (sync.polled()) {
      target.books().syncs().began(open.state.source(), sync.startedMillis());
    }
    if (sync.increment()
        && step.last()
        && records == 0
        && table != null
        && open.state.loading() == null) {
      target.books().syncs().ended(open.state.source(), sync.startedMillis(), 0);
      open.state = open.state.withLive(table.after(sync));
      return false;
    }
    return true;
  }

  /** Whether the table, or a shadow that can take the increment, has had all syncs before it. */
  private boolean follows(ReadStep step, TableState.@Nullable Live table) {
    Loading loading = open.state.loading();
    Sync waiting = loading != null && loading.openTo(step) ? loading.finished() : null;
    return Stream.of(table == null ? null : table.sync(), waiting)
        .anyMatch(had -> had != null && had.startedMillis() >= step.sync().sinceMillis());
  }
}

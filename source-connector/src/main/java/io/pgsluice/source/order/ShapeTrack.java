package io.pgsluice.source.order;

import io.pgsluice.control.Notice;
import io.pgsluice.control.Scope;
import io.pgsluice.model.Lsn;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.table.Alteration;
import io.pgsluice.source.table.Look;
import io.pgsluice.source.table.Shape;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Transition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One table's shape as the stream knows it and as the last look found it, and what lies between.
 */
final class ShapeTrack {
  /**
   * What a look means for the table.
   *
   * @param cause why it must be read again at once
   * @param stale the rows that a read of some partitions must replace
   */
  record Verdict(@Nullable String cause, @Nullable Scope stale) {
    static final Verdict NOTHING = new Verdict(null, null);
  }

  private final SourceConfig config;
  private Shape passed;
  private Shape latest;
  private @Nullable Transition transition;
  private @Nullable String cause;
  private boolean cutShort;

  ShapeTrack(Shape stored, SourceConfig config) {
    this.config = config;
    passed = stored;
    latest = stored;
  }

  /**
   * {@code loaded} says that a sink has the table, and so a use for the changes that precede a new
   * read.
   */
  Verdict seen(SourceTable now, Look look, boolean loaded) {
    if (latest.outlines(now.shape())) {
      restart(now.shape());
    }
    if (now.shape().equals(latest) && cause == null) {
      return Verdict.NOTHING;
    }
    Alteration step = new Alteration(latest, now);
    Alteration whole = new Alteration(passed, now);
    List<List<Scope.Bound>> bounds = step.staleBounds(look.emptyLeaves());
    boolean unbounded =
        bounds.contains(List.of())
            || (!bounds.isEmpty() && (!now.followsLog() || config.resends(now.name())));
    String found =
        Optional.ofNullable(cause)
            .or(step::cause)
            .or(whole::cause)
            .orElse(
                unbounded
                    ? "Its partitions have changed."
                    : !now.followsLog() && step.changesColumns()
                        ? "Its columns have changed."
                        : null);
    boolean same = now.shape().equals(latest) && transition != null;
    latest = now.shape();
    if (found != null) {
      return same
          ? Verdict.NOTHING
          : end(found, look, loaded ? whole.predecessors() : Optional.empty());
    }
    if (now.followsLog()) {
      Map<Long, Lsn> emptyAt = new HashMap<>(transition == null ? Map.of() : transition.emptyAt());
      latest.leaves().stream()
          .filter(leaf -> look.emptyLeaves().contains(leaf.oid()))
          .forEach(leaf -> emptyAt.put(leaf.oid(), look.position()));
      transition = new Transition(passed, look.position(), null, emptyAt);
    } else {
      pass();
    }
    return bounds.isEmpty() ? Verdict.NOTHING : new Verdict(null, Scope.of(bounds, false));
  }

  Verdict gone(Look look, boolean loaded) {
    return Notice.GONE.equals(cause)
        ? Verdict.NOTHING
        : end(Notice.GONE, look, loaded ? Optional.of(xid -> true) : Optional.empty());
  }

  /** For a table that is to be read whatever has happened to it. */
  void restart(Shape now) {
    latest = now;
    pass();
  }

  private Verdict end(String why, Look look, Optional<LongPredicate> predecessors) {
    if (predecessors.isEmpty()
        || !passed.plain()
        || passed.definition().lineage() == null
        || !config.sendsPlainly(passed.name())) {
      pass();
      return new Verdict(why, null);
    }
    cause = why;
    transition = new Transition(passed, look.position(), predecessors.get(), Map.of());
    return Verdict.NOTHING;
  }

  Optional<Transition> transition() {
    return Optional.ofNullable(transition);
  }

  /** Why a read follows the transition, if one does. */
  Optional<String> cause() {
    return Optional.ofNullable(cause);
  }

  /** Whether changes of the earlier shape are still sent. */
  boolean finishing() {
    return cause != null && !cutShort;
  }

  void cutShort() {
    cutShort = true;
  }

  boolean over(Lsn position) {
    return transition != null && (cutShort || !position.before(transition.until()));
  }

  /** Whether the transition gives the table another definition. */
  boolean redefines() {
    return !passed.definition().equals(latest.definition());
  }

  void pass() {
    passed = latest;
    transition = null;
    cause = null;
    cutShort = false;
  }

  Shape passed() {
    return passed;
  }
}

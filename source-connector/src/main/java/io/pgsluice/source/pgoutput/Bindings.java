package io.pgsluice.source.pgoutput;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.Commit;
import io.pgsluice.model.TableName;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Transition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides, for each relation in the log, which table its changes belong to and in what shape. */
final class Bindings {
  /** {@code binding} is null if the table's changes cannot be carried. */
  record Bound(
      TableName table, @Nullable Binding binding, LongPredicate hasLeaf, Predicate<Commit> lasts) {}

  private final Map<Long, Relation> relations = new HashMap<>();
  private final Map<Long, SourceTable> tables = new HashMap<>();
  private final Map<TableName, Transition> transitions = new HashMap<>();
  private final Map<Long, Transition> ending = new HashMap<>();
  private final Map<Long, Bound> bound = new HashMap<>();

  void follow(List<SourceTable> selected, List<Transition> pending) {
    Stream.of(tables, transitions, ending, bound).forEach(Map::clear);
    selected.stream()
        .filter(table -> table.followsLog() && table.problem() == null)
        .forEach(table -> tables.put(table.catalog().oid(), table));
    pending.forEach(transition -> transitions.put(transition.from().name(), transition));
    pending.stream()
        .filter(Transition::endsInRead)
        .forEach(transition -> ending.put(transition.from().oid(), transition));
  }

  /** Returns whether it is of a table that is followed. */
  boolean describe(Relation relation) {
    relations.put(relation.oid(), relation);
    bound.remove(relation.oid());
    return tables.containsKey(relation.oid());
  }

  /** Null if its changes are not wanted. */
  @Nullable Bound of(long oid, Commit commit) {
    Bound known = bound.get(oid);
    if (known != null && known.lasts().test(commit)) {
      return known;
    }
    Relation relation = relations.get(oid);
    if (relation == null) {
      throw Tuples.damaged();
    }
    return bound.compute(oid, (same, stale) -> bind(relation, commit));
  }

  private @Nullable Bound bind(Relation relation, Commit commit) {
    Transition last = ending.get(relation.oid());
    if (last != null && last.covers(commit)) {
      LongPredicate precedes = requireNonNull(last.predecessors());
      Binding earlier =
          precedes.test(commit.xid()) ? Binding.earlier(relation, last.from()).orElse(null) : null;
      return new Bound(
          last.from().name(),
          earlier,
          leaf -> true,
          later -> last.covers(later) && (earlier == null || precedes.test(later.xid())));
    }
    SourceTable table = tables.get(relation.oid());
    if (table == null) {
      return null;
    }
    Transition transition = transitions.get(table.name());
    if (transition == null || !transition.covers(commit)) {
      return new Bound(
          table.name(),
          Binding.current(relation, table).orElse(null),
          table.shape()::hasLeaf,
          later -> true);
    }
    // A table that takes another's name is read once the stream has passed this.
    return transition.endsInRead()
        ? null
        : new Bound(
            table.name(),
            Binding.current(relation, table)
                .filter(unaltered -> transition.from().versions().equals(table.shape().versions()))
                .or(() -> Binding.aligned(relation, transition.from(), table))
                .orElse(null),
            leaf ->
                (table.shape().hasLeaf(leaf) || transition.from().hasLeaf(leaf))
                    && !transition.emptiedAfter(leaf, commit),
            transition::covers);
  }
}

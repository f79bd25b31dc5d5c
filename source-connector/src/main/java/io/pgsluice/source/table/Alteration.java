package io.pgsluice.source.table;

import io.pgsluice.control.Scope;
import io.pgsluice.model.Column;
import io.pgsluice.type.Widening;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How a table differs from what it was, and what that means for its rows. */
public record Alteration(Shape then, SourceTable table) {
  private Shape now() {
    return table.shape();
  }

  /** Why its rows cannot be known without a read, if they cannot. */
  public Optional<String> cause() {
    if (then.oid() != now().oid() || now().versions().size() < then.versions().size()) {
      return Optional.of("Another table has taken its name.");
    }
    if (!then.terms().equals(now().terms())) {
      return Optional.of("It, its settings or its place in the publication have changed.");
    }
    if (!then.definition().keyNumbers().equals(now().definition().keyNumbers())) {
      return Optional.of("Its key has changed.");
    }
    if (rewritten() && !touched().allMatch(this::lostFillAlone)) {
      return Optional.of("A change of its columns may have rewritten its rows.");
    }
    // Of all rewrites only VACUUM FULL and TRUNCATE keep the TOAST table.
    Long toast = now().toast();
    if (table.followsLog()
        && then.file() != now().file()
        && toast != null
        && (toast == 0 || !toast.equals(then.toast()))) {
      return Optional.of("It may have been unlogged for a while.");
    }
    List<Integer> numbers = then.definition().numbers();
    for (int i = 0; i < now().traits().size(); i++) {
      Column column = now().definition().columns().get(i);
      int earlier = numbers.indexOf(column.number());
      if (earlier < 0 ? !filled(column, i) : !keepsValues(earlier, i)) {
        return Optional.of(
            "The values of column " + column.name() + " have changed with no row event.");
      }
    }
    return blurred()
        ? Optional.of("The log cannot tell its new columns from those that were dropped.")
        : Optional.empty();
  }

  /**
   * Tells the transactions that are taken to precede it, by their ids. Empty if that cannot be
   * guessed. A wrong guess lasts until the read that follows.
   */
  public Optional<LongPredicate> predecessors() {
    if (then.oid() != now().oid()) {
      return Optional.of(xid -> true);
    }
    if (!then.terms().equals(now().terms()) || now().versions().size() < then.versions().size()) {
      return Optional.empty();
    }
    List<Long> alterers =
        touched().mapToObj(number -> now().versions().get(number - 1)).distinct().toList();
    return alterers.isEmpty()
            && then.definition().keyNumbers().equals(now().definition().keyNumbers())
        ? Optional.empty()
        : Optional.of(xid -> alterers.stream().allMatch(alterer -> (int) (xid - alterer) < 0));
  }

  /** The bounds of each partition whose rows may have come or gone with no row event. */
  public List<List<Scope.Bound>> staleBounds(Set<Long> emptyLeaves) {
    return Stream.concat(
            unmatched(then, now()),
            unmatched(now(), then).filter(leaf -> !emptyLeaves.contains(leaf.oid())))
        .map(Shape.Leaf::bounds)
        .distinct()
        .toList();
  }

  /** Whether a consumer that knows only rows would miss something. */
  public boolean changesColumns() {
    return now().versions().size() != then.versions().size() || !sent(then).equals(sent(now()));
  }

  private static List<Column> sent(Shape shape) {
    List<Column> columns = shape.definition().columns();
    return IntStream.range(0, columns.size())
        .filter(i -> shape.traits().get(i).sent())
        .mapToObj(i -> columns.get(i).at(columns.get(i).number(), null))
        .toList();
  }

  private static Stream<Shape.Leaf> unmatched(Shape one, Shape other) {
    Map<Long, Shape.Leaf> others = byOid(other);
    return one.leaves().stream()
        .filter(
            leaf -> Optional.ofNullable(others.get(leaf.oid())).filter(leaf::sameRowsAs).isEmpty());
  }

  private static Map<Long, Shape.Leaf> byOid(Shape shape) {
    return shape.leaves().stream().collect(Collectors.toMap(Shape.Leaf::oid, leaf -> leaf));
  }

  private IntStream touched() {
    return IntStream.rangeClosed(1, now().versions().size())
        .filter(number -> then.touches(number, now()));
  }

  /**
   * A rewrite alone (VACUUM FULL, TRUNCATE) changes no row of a plain table behind the log's back.
   */
  private boolean rewritten() {
    Map<Long, Shape.Leaf> earlier = byOid(then);
    return then.file() != now().file()
        || now().leaves().stream()
            .anyMatch(leaf -> earlier.getOrDefault(leaf.oid(), leaf).file() != leaf.file());
  }

  /** Any rewrite stores the fill value in the rows, and so alters that column too. */
  private boolean lostFillAlone(int number) {
    int earlier = then.definition().numbers().indexOf(number);
    int position = now().definition().numbers().indexOf(number);
    return earlier >= 0
        && position >= 0
        && then.definition().columns().get(earlier).fill() != null
        && !table.catalog().partitioned()
        && then.traits().get(earlier).defaultId() != 0
        && then.traits().get(earlier).equals(now().traits().get(position));
  }

  /** Whether all older rows have the new column's fill value. */
  private boolean filled(Column added, int position) {
    Set<Long> earlier = byOid(then).keySet();
    return !now().traits().get(position).sent()
        || (!added.generated()
            && table.catalog().leaves().stream()
                .filter(leaf -> earlier.contains(leaf.oid()))
                .allMatch(leaf -> Objects.equals(leaf.fills().get(added.name()), added.fill())));
  }

  private boolean keepsValues(int earlier, int position) {
    Column from = then.definition().columns().get(earlier);
    Column to = now().definition().columns().get(position);
    Shape.Traits had = then.traits().get(earlier);
    Shape.Traits has = now().traits().get(position);
    return had.sent() == has.sent()
        && had.meaning().equals(has.meaning())
        && has.labels().entrySet().containsAll(had.labels().entrySet())
        && (from.generated() == to.generated())
        && Widening.holds(from, to);
  }

  /**
   * The log lists columns without their numbers, so only one that was never altered marks a place
   * among them.
   */
  private boolean blurred() {
    Set<Integer> has = Set.copyOf(now().definition().numbers());
    if (now().versions().size() == then.versions().size()) {
      return false;
    }
    for (int number = now().versions().size(); number > 0; number--) {
      boolean touched = then.touches(number, now());
      if (has.contains(number) ? !touched : touched) {
        return touched;
      }
    }
    return false;
  }
}

package io.pgsluice.source.pgoutput;

import io.pgsluice.source.table.Shape;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds the attribute numbers of a relation that lies between two shapes. The log gives only names
 * and order, and a name proves nothing unless its column was never altered.
 */
record Alignment(Shape then, SourceTable table, Relation relation) {
  /** Stands for a dropped column that is not known. */
  static final int UNKNOWN = 0;

  /** Empty if there could be another answer. */
  Optional<List<Integer>> numbers() {
    Shape now = table.shape();
    List<Integer> live = now.definition().numbers();
    List<String> names = relation.attributes().stream().map(Relation.Attribute::name).toList();
    List<Integer> numbers = new ArrayList<>();
    List<Integer> between = new ArrayList<>();
    for (int number = 1; number <= now.versions().size(); number++) {
      int position = live.indexOf(number);
      if (table.computed().contains(position)) {
        continue;
      }
      if (then.touches(number, now)) {
        between.add(number);
      } else if (position >= 0) {
        int at = names.indexOf(now.definition().columns().get(position).name());
        if (at < numbers.size() || !place(between, at, numbers)) {
          return Optional.empty();
        }
        numbers.add(number);
        between.clear();
      }
    }
    return place(between, names.size(), numbers)
            && IntStream.range(0, names.size()).allMatch(i -> fits(i, numbers.get(i)))
        ? Optional.of(numbers)
        : Optional.empty();
  }

  /** Numbers the attributes up to {@code end}, which are some of the candidates. */
  private boolean place(List<Integer> candidates, int end, List<Integer> numbers) {
    int count = end - numbers.size();
    List<Integer> live = candidates.stream().filter(table.logged().numbers()::contains).toList();
    long kept = live.stream().filter(number -> number <= then.versions().size()).count();
    if (live.isEmpty()) {
      relation
          .attributes()
          .subList(numbers.size(), end)
          .forEach(
              attribute ->
                  numbers.add(
                      candidates.stream()
                          .filter(
                              number ->
                                  was(number, attribute)
                                      && then.definition()
                                          .columns()
                                          .get(earlier(number))
                                          .name()
                                          .equals(attribute.name()))
                          .findAny()
                          .orElse(UNKNOWN)));
      return count <= candidates.size();
    }
    if (count == candidates.size()) {
      return numbers.addAll(candidates);
    }
    // Without dropped ones, those that are missing were yet to be added.
    if (count == kept
        || (count > kept && count < live.size() && live.size() == candidates.size())) {
      numbers.addAll(live.subList(0, count));
      return true;
    }
    return false;
  }

  private boolean fits(int attribute, int number) {
    int position = table.logged().numbers().indexOf(number);
    Relation.Attribute found = relation.attributes().get(attribute);
    return position < 0
        || found.hasTypeOf(table.shape().traits().get(position))
        || was(number, found);
  }

  boolean was(int number, Relation.Attribute attribute) {
    return earlier(number) >= 0 && attribute.hasTypeOf(then.traits().get(earlier(number)));
  }

  int earlier(int number) {
    return then.definition().numbers().indexOf(number);
  }
}

package io.pgsluice.source.pgoutput;

import io.pgsluice.model.TableName;
import io.pgsluice.source.table.Shape;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table's shape at the time of a change, as the log gives it. */
record Relation(long oid, TableName name, boolean fullIdentity, List<Attribute> attributes) {
  record Attribute(String name, long type, int modifier, boolean inIdentity) {
    boolean hasTypeOf(Shape.Traits column) {
      return type == column.type() && modifier == column.modifier();
    }
  }

  /** Whether it has just the shape's columns at these positions. */
  boolean lists(Shape shape, List<Integer> positions) {
    return attributes.size() == positions.size()
        && IntStream.range(0, positions.size())
            .allMatch(
                i ->
                    attributes
                            .get(i)
                            .name()
                            .equals(shape.definition().columns().get(positions.get(i)).name())
                        && attributes.get(i).hasTypeOf(shape.traits().get(positions.get(i))));
  }

  /** Whether its old rows hold this key, given each attribute's position. */
  boolean identifiesBy(List<Integer> key, List<Integer> positions) {
    return fullIdentity
        || Set.copyOf(key)
            .equals(
                IntStream.range(0, positions.size())
                    .filter(i -> attributes.get(i).inIdentity())
                    .mapToObj(positions::get)
                    .collect(Collectors.toSet()));
  }
}

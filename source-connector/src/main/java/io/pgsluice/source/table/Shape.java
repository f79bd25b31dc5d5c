package io.pgsluice.source.table;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.catalog.CatalogTable;
import io.pgsluice.control.Scope;
import io.pgsluice.model.Column;
import io.pgsluice.model.Digest;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.type.BuiltinTypes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What is remembered of a table, in the resume point too, in order to tell how it has changed.
 *
 * @param definition that of all its columns
 * @param terms a hash of its settings and its place in the publication
 * @param file changes when it is rewritten, for whatever reason
 * @param toast for one that could be made unlogged
 * @param versions for each attribute number, the transaction that last altered it
 * @param traits for each column
 */
public record Shape(
    TableDefinition definition,
    long oid,
    String terms,
    long file,
    @Nullable Long toast,
    List<Long> versions,
    List<Traits> traits,
    List<Leaf> leaves) {
  /** A column's type as the log names it, and what else decides how its values are sent. */
  public record Traits(
      long type,
      int modifier,
      boolean sent,
      String meaning,
      Map<String, Long> labels,
      long defaultId) {}

  /**
   * A partition.
   *
   * @param bounds what all of its rows meet; empty if a sink could judge none of its bounds
   */
  public record Leaf(long oid, long file, List<Long> attached, List<Scope.Bound> bounds) {
    boolean sameRowsAs(Leaf other) {
      return oid == other.oid && file == other.file && attached.equals(other.attached);
    }
  }

  static Shape of(
      CatalogTable table, TableDefinition logged, Selection selection, long publicationEntry) {
    List<CatalogColumn> columns = table.columns();
    // A partition's bounds are values too.
    List<CatalogColumn> kept =
        selection.kept().stream().filter(selection::shows).map(columns::get).toList();
    Set<Integer> sent = Set.copyOf(selection.kept());
    return new Shape(
        logged,
        table.oid(),
        Digest.of(publicationEntry + selection.terms(columns), 8),
        table.root().file(),
        table.root().toast(),
        table.columnVersions(),
        IntStream.range(0, columns.size())
            .mapToObj(i -> traits(columns.get(i), sent.contains(i)))
            .toList(),
        table.leaves().stream()
            .map(
                leaf ->
                    new Leaf(
                        leaf.oid(),
                        leaf.file(),
                        leaf.levels().stream().map(CatalogMember.Level::attached).toList(),
                        Bounds.of(leaf, kept)))
            .toList());
  }

  /** A stand-in, for where there is no room. It tells only whether a table has changed. */
  public Shape outline() {
    return new Shape(
        new TableDefinition("", name(), "", List.of(), List.of(), null),
        oid,
        Digest.of(Json.write(this), 16),
        0,
        null,
        List.of(),
        List.of(),
        List.of());
  }

  public boolean outlines(Shape other) {
    return definition.id().isEmpty() && equals(other.outline());
  }

  public TableName name() {
    return definition.table();
  }

  /** Whether the column was added, altered or dropped on the way to the later shape. */
  public boolean touches(int number, Shape later) {
    return number > versions.size()
        || !versions.get(number - 1).equals(later.versions.get(number - 1));
  }

  /** The rows that none of its partitions can have. */
  public Scope uncovered() {
    return Scope.of(leaves.stream().map(Leaf::bounds).toList(), true);
  }

  public List<Long> leafOids() {
    return leaves.stream().map(Leaf::oid).toList();
  }

  public boolean hasLeaf(long leafOid) {
    return leaves.stream().anyMatch(leaf -> leaf.oid() == leafOid);
  }

  /** Whether its changes can be sent with no help from the table itself. */
  public boolean plain() {
    return traits.stream().allMatch(Traits::sent)
        && definition.columns().stream().noneMatch(Column::generated);
  }

  private static Traits traits(CatalogColumn column, boolean sent) {
    // All other types travel as text, and so would look alike.
    String type = BuiltinTypes.name(column.baseType()).isEmpty() ? column.baseType() + ":" : "";
    return new Traits(
        column.declaredType(),
        column.declaredModifier(),
        sent,
        type + column.meaning(),
        sent ? column.labels() : Map.of(),
        column.defaultId());
  }
}

package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.Layout;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.postgres.Sql;
import io.pgsluice.type.BuiltinTypes;
import io.pgsluice.type.Widening;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings the columns of a table or a composite type to their description, by attribute number.
 * Inherited ones follow their parent's.
 */
final class Columns {
  private final Workshop shop;
  private final Actor owner;
  private final Item item;
  private final Item.Copy copy;
  private final Description wanted;
  private final boolean table;
  private final boolean mayEmpty;
  private final Map<Integer, Present> present;

  /** With {@code mayEmpty}, a read is about to replace the table's rows. */
  Columns(Workshop shop, Actor owner, Item item, boolean mayEmpty) {
    this.shop = shop;
    this.owner = owner;
    this.item = item;
    this.copy = requireNonNull(item.copy());
    this.wanted = item.wanted();
    this.table = item.is(ObjectKind.TABLE);
    this.mayEmpty = mayEmpty;
    this.present = Present.columns(shop.session(), item, copy.oid());
  }

  void align() {
    // A new column's domain may take no null.
    if (mayEmpty
        && table
        && !wanted.columns().stream()
            .map(Layout.Attribute::number)
            .allMatch(copy.columns()::containsKey)) {
      owner.run(
          "DELETE FROM "
              + (requireNonNull(wanted.layout()).partitionBy() == null ? "ONLY " : "")
              + wanted.identity());
    }
    drop();
    rename();
    Set<String> byParent =
        present.values().stream()
            .filter(column -> !copy.columns().containsValue(column.number()))
            .map(Present::name)
            .collect(Collectors.toSet());
    for (Layout.Attribute column : wanted.columns()) {
      Present had = present.get(copy.columns().get(column.number()));
      if (had != null) {
        change(column, had);
      } else if (!byParent.contains(column.name())) {
        add(column);
      }
    }
  }

  /** A generated column goes before those that it reads. */
  private void drop() {
    copy.columns().entrySet().stream()
        .filter(known -> wanted.column(known.getKey()).isEmpty())
        .flatMap(known -> Stream.ofNullable(present.get(known.getValue())))
        .filter(column -> !column.inherited())
        .sorted(Comparator.comparing(column -> column.expression() == null))
        .forEach(column -> alter(keptByAChild(column.name()), "DROP", column.name(), ""));
  }

  private boolean keptByAChild(String name) {
    return shop.inventory().dependents(item.key()).stream()
        .filter(
            child ->
                child.copy() != null
                    && !child.dropped()
                    && !child.wanted().partition()
                    && child.wanted().parents().contains(item.key()))
        .anyMatch(
            child ->
                requireNonNull(child.copy()).shaped().columns().stream()
                    .anyMatch(
                        column ->
                            column.name().equals(name)
                                && !column.local()
                                && child.wanted().column(column.number()).isPresent()));
  }

  /** Several may trade names. */
  private void rename() {
    Map<String, String> names = new LinkedHashMap<>();
    for (Layout.Attribute column : wanted.columns()) {
      Present had = present.get(copy.columns().get(column.number()));
      if (had != null && !had.inherited() && !had.name().equals(column.name())) {
        names.put(had.name(), column.name());
      }
    }
    Renames.apply(names, (from, to) -> alter(false, "RENAME", from, "TO " + Sql.name(to)));
  }

  /**
   * With a constant default Postgres rewrites nothing. The column's own default is another object.
   */
  private void add(Layout.Attribute column) {
    if (!table || column.generation() != null) {
      alter(
          false,
          "ADD",
          column.name(),
          Creation.column(column).substring(Sql.name(column.name()).length()));
    } else {
      alter(
          false, "ADD", column.name(), column.typeSql() + " DEFAULT " + Sql.literal(column.fill()));
      alter(false, "ALTER", column.name(), "DROP DEFAULT");
    }
  }

  private void change(Layout.Attribute column, Present had) {
    Layout.Attribute before = copy.shaped().column(column.number()).orElse(column);
    if (had.notNull() && column.notNull() == null && !had.inheritedNotNull()) {
      alter(false, "ALTER", column.name(), "DROP NOT NULL");
    }
    if (had.inherited()) {
      return;
    }
    if (had.expression() != null && column.expression() == null) {
      alter(false, "ALTER", column.name(), "DROP EXPRESSION");
    }
    if (!before.stamp().equals(column.stamp())) {
      boolean keepsValues =
          !table
              || column.expression() != null
              || (before.baseType() == column.baseType()
                  && before.baseModifier() == column.baseModifier())
              || (!BuiltinTypes.name(column.baseType()).isEmpty()
                  && Widening.holds(before.toColumn(), column.toColumn()));
      if (!keepsValues) {
        requireEmpty(column);
      }
      alter(
          false,
          "ALTER",
          column.name(),
          "TYPE " + column.typeSql() + (keepsValues ? "" : " USING NULL"));
    }
    if (column.expression() != null
        && !column.expression().equals(before.expression())
        && !column.expression().equals(expressionNow(had))) {
      alter(false, "ALTER", column.name(), "SET EXPRESSION AS (" + column.expression() + ")");
    }
  }

  /** A rename alone changes its text. */
  private @Nullable String expressionNow(Present had) {
    return requireNonNull(Present.columns(shop.session(), item, copy.oid()).get(had.number()))
        .expression();
  }

  /** Only the source knows the new values, and it reads the table again. */
  private void requireEmpty(Layout.Attribute column) {
    if (mayEmpty || wanted.partition()) {
      owner.run("DELETE FROM " + wanted.identity());
    } else if (owner.hasRows(wanted.identity())) {
      throw new Impediment(
          "Column " + column.name() + " gets its new type along with the table's new read.");
    }
  }

  private void alter(boolean only, String verb, String column, String rest) {
    owner.run(
        table
            ? "ALTER TABLE "
                + (only ? "ONLY " : "")
                + wanted.identity()
                + " "
                + verb
                + " COLUMN "
                + Sql.name(column)
                + " "
                + rest
            : "ALTER TYPE "
                + wanted.identity()
                + " "
                + verb
                + " ATTRIBUTE "
                + Sql.name(column)
                + " "
                + rest
                + " CASCADE");
  }
}

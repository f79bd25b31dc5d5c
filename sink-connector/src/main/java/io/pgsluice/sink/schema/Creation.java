package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.Layout;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.MirrorSettings;
import java.util.List;
import java.util.Objects;

/** The SQL that makes an object, before its owner, options and grants. */
record Creation(Workshop shop) {
  String sql(Item item) {
    Description wanted = item.wanted();
    List<Description.Value> values = wanted.values();
    if (item.is(ObjectKind.TABLE)) {
      return table(wanted);
    }
    if (item.is(ObjectKind.TABLESPACE)) {
      return "CREATE TABLESPACE "
          + wanted.identity()
          + " LOCATION "
          + Sql.literal(
              shop.get(MirrorSettings.TABLESPACES).getOrDefault(wanted.name(), wanted.location()));
    }
    if (values != null) {
      return "CREATE TYPE "
          + wanted.identity()
          + " AS ENUM ("
          + Sql.list(values, value -> Sql.literal(value.label()))
          + ")";
    }
    if (item.is(ObjectKind.TYPE) && wanted.layout() != null) {
      return "CREATE TYPE "
          + wanted.identity()
          + " AS ("
          + Sql.list(wanted.columns(), Creation::column)
          + ")";
    }
    return Objects.requireNonNullElse(
        wanted.create(), Objects.requireNonNullElse(wanted.alter(), ""));
  }

  static String column(Layout.Attribute column) {
    return Sql.name(column.name())
        + " "
        + column.typeSql()
        + (column.generation() == null
            ? ""
            : " GENERATED ALWAYS AS (" + column.expression() + ") " + column.generation());
  }

  /**
   * A partition is attached afterwards, since its columns may be in another order than its
   * parent's.
   */
  private String table(Description table) {
    Layout layout = requireNonNull(table.layout());
    boolean inherits = !table.parents().isEmpty() && !table.partition();
    return "CREATE TABLE "
        + table.identity()
        + " ("
        + layout.columns().stream()
            .map(column -> element(column, inherits))
            .filter(element -> !element.isEmpty())
            .collect(joining(", "))
        + ")"
        + (inherits
            ? " INHERITS ("
                + Sql.list(table.parents(), key -> shop.inventory().get(key).wanted().identity())
                + ")"
            : "")
        + (layout.partitionBy() == null ? "" : " PARTITION BY " + layout.partitionBy())
        // Its defaults are objects of their own.
        + layout.columns().stream()
            .filter(column -> inherits && column.generation() == null)
            .map(
                column ->
                    "; ALTER TABLE "
                        + table.identity()
                        + " ALTER "
                        + Sql.name(column.name())
                        + " DROP DEFAULT")
            .collect(joining());
  }

  private static String element(Layout.Attribute column, boolean inherits) {
    Layout.NotNull notNull = column.notNull();
    String name = notNull == null ? null : notNull.name();
    String constraint =
        notNull == null || (inherits && name != null && !notNull.local())
            ? ""
            : (name == null ? "" : " CONSTRAINT " + Sql.name(name)) + " NOT NULL";
    if (!inherits || column.local()) {
      return column(column) + constraint;
    }
    return name == null || constraint.isEmpty() ? "" : constraint + " " + Sql.name(column.name());
  }
}

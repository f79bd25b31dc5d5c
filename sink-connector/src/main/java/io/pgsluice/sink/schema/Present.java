package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.Layout;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.postgres.Session;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A column as the target has it.
 *
 * @param notNullName that of its constraint, from Postgres 18 on
 */
record Present(
    int number,
    String name,
    String type,
    boolean inherited,
    @Nullable String expression,
    boolean notNull,
    @Nullable String notNullName,
    boolean localNotNull,
    boolean inheritedNotNull) {
  /** Of a table, a view or a composite type, by attribute number. */
  static Map<Integer, Present> columns(Session session, Item item, long oid) {
    return session
        .query(
            """
            select attnum, attname, format_type(atttypid, atttypmod), attinhcount > 0,
              case when attgenerated <> '' then (select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = attrelid and adnum = attnum) end,
              attnotnull, conname, conislocal, coninhcount > 0
            from pg_attribute left join lateral (
              select * from pg_constraint where conrelid = attrelid and contype = 'n' and conkey[1] = attnum limit 1) n on true
            where attnum > 0 and not attisdropped and attrelid =\
            """
                + (item.is(ObjectKind.TYPE)
                    ? " (select typrelid from pg_type where oid = ?::int8::oid)"
                    : " ?::int8::oid"),
            row ->
                new Present(
                    row.getInt(1),
                    row.getString(2),
                    row.getString(3),
                    row.getBoolean(4),
                    row.getString(5),
                    row.getBoolean(6),
                    row.getString(7),
                    row.getBoolean(8),
                    row.getBoolean(9)),
            oid)
        .stream()
        .collect(Collectors.toMap(Present::number, column -> column));
  }

  /**
   * The target's attribute number for each of the description's, where it has a column of that
   * name.
   */
  static Map<Integer, Integer> byName(Description wanted, Collection<Present> present) {
    Map<String, Integer> numbers =
        present.stream().collect(Collectors.toMap(Present::name, Present::number));
    return wanted.columns().stream()
        .filter(column -> numbers.containsKey(column.name()))
        .collect(
            Collectors.toMap(
                Layout.Attribute::number, column -> requireNonNull(numbers.get(column.name()))));
  }
}

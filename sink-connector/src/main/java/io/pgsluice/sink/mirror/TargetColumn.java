package io.pgsluice.sink.mirror;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.model.Column;
import io.pgsluice.postgres.Session;
import io.pgsluice.type.BuiltinTypes;
import io.pgsluice.type.Widening;
import java.util.List;

/**
 * A column of a mirror's table.
 *
 * @param type what a cell is cast to: the type under any domains, with no modifier
 * @param base the same, as it travels
 * @param equalsSql the operator that its key's index has
 * @param always whether it is an identity that no UPDATE can set
 */
record TargetColumn(
    int number, String type, Column base, boolean domain, String equalsSql, boolean always) {
  static List<TargetColumn> of(Session session, long table) {
    return session.query(
        """
        select attnum, attname, format_type(base.oid, -1), base.oid::int8, base.modifier, attgenerated <> '', base.oid <> atttypid, attidentity = 'a',
          format('operator(%s.=)', coalesce((select opcnamespace::regnamespace::text from pg_opclass
            where base.oid >= 16384 and opcintype = base.oid and opcdefault and opcmethod = 403), 'pg_catalog'))
        from pg_attribute
        """
            + Catalog.BASE_TYPE
            + "where attrelid = ?::int8::oid and attnum > 0 and not attisdropped order by attnum",
        row ->
            new TargetColumn(
                row.getInt(1),
                row.getString(3),
                BuiltinTypes.column(
                    row.getString(2), (int) row.getLong(4), row.getInt(5), row.getBoolean(6)),
                row.getBoolean(7),
                row.getString(9),
                row.getBoolean(8)),
        table);
  }

  String name() {
    return base.name();
  }

  /** Whether it takes each of the column's values as it is. */
  boolean holds(Column sent) {
    return sent.hasTypeOf(base) || Widening.holds(sent, base);
  }
}

package io.pgsluice.catalog;

import io.pgsluice.model.Json;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import java.util.List;
import java.util.function.Predicate;

/** Lists and describes tables. */
public final class Catalog {
  /**
   * A table, a partition or a view.
   *
   * @param table whether it is a table, and no partition
   */
  public record Listed(long oid, TableName name, boolean table, boolean logged) {
    /** Whether it has changes of its own to send. */
    public boolean replicable() {
      return table && logged;
    }
  }

  private static final String LIST =
      """
      select c.oid::int8, nspname, relname, relkind in ('r', 'p') and not relispartition, relpersistence = 'p'
      from pg_class c join pg_namespace n on n.oid = relnamespace
      where relkind in ('r', 'p', 'v', 'm', 'f') and nspname !~ '^(pg_|information_schema$|pgsluice$)'
        and relname !~ '^_sluice_'
      order by c.oid\
      """;

  /** The limit keeps the planner from scanning all types for each column. */
  private static final String DESCRIBE =
      """
      with recursive tree (root, oid) as (
        select oid, oid from pg_class where oid = any (?::int8[]::oid[])
        union all
        select root, inhrelid from tree join pg_inherits on inhparent = tree.oid
          join pg_class child on child.oid = inhrelid and child.relispartition),
      member as (
        select root, m.oid, i.indclass, json_build_object('oid', m.oid::int8,
          'name', json_build_object('schema', nspname, 'name', relname), 'file', relfilenode::int8,
          'identity', relreplident, 'owned', pg_has_role(relowner, 'usage') and not pg_is_in_recovery(),

          'logged', relpersistence = 'p' and relkind not in ('f', 'v'),
          'key', array(select attname from unnest(i.indkey) with ordinality k (number, place)
            join pg_attribute on attrelid = m.oid and attnum = number
            where place <= i.indnkeyatts order by place)) as description
        from tree join pg_class m on m.oid = tree.oid join pg_namespace n on n.oid = relnamespace
        left join pg_index i on indrelid = m.oid and indisvalid and indimmediate
          and case relreplident when 'i' then indisreplident else indisprimary end
        where m.oid = root or relkind <> 'p'),
      leaves as (
        select root, json_agg(description order by oid) as descriptions from member where oid <> root group by root)
      select json_build_object('root', member.description, 'leaves', coalesce(leaves.descriptions, '[]'),
        'partitioned', relkind = 'p', 'estimatedRows', reltuples::int8,
        'schemaUsable', has_schema_privilege(relnamespace, 'usage'),
        'selectable', has_table_privilege(c.oid, 'select'),
        'unreadable', array(select attname from pg_attribute where not has_table_privilege(c.oid, 'select')
          and attrelid = c.oid and attnum > 0 and not has_column_privilege(c.oid, attnum, 'select') order by attnum), 'rowSecurity', row_security_active(c.oid),
        'operatorSchemas', array(select distinct nspname from pg_opclass o join pg_namespace n on n.oid = opcnamespace
          where o.oid = any (member.indclass) and nspname <> 'pg_catalog'),
        'columnVersions', (select coalesce(string_agg(xmin::text, ',' order by attnum), '')
          from pg_attribute where attrelid = c.oid and attnum > 0),
        'columns', array(
          select json_build_object('number', attnum, 'name', attname, 'declaredType', atttypid::int8,
            'declaredModifier', atttypmod, 'declaredSql', format_type(atttypid, atttypmod),
            'baseType', base.oid::int8, 'baseModifier', base.modifier, 'baseSql', format_type(base.oid, -1),
            'collateSql', case when attcollation = 0 then '' else ' collate ' || attcollation::regcollation end,
            'generation', attgenerated, 'expressionSql', pg_get_expr(adbin, adrelid),
            'inputs', array(select distinct found[1]::int from regexp_matches(adbin::text, ':varattno ([0-9]+)', 'g') found order by 1),
            'labels', (select md5(array_agg(enumlabel order by oid)::text) from pg_enum where enumtypid in (base.oid, base.element)))
          from pg_attribute a
          left join pg_attrdef on attgenerated <> '' and adrelid = attrelid and adnum = attnum
          cross join lateral (
            with recursive chain as (
              select oid, atttypmod as modifier, typelem as element, typbasetype, typtypmod from pg_type where oid = atttypid
              union all
              select t.oid, chain.typtypmod, t.typelem, t.typbasetype, t.typtypmod from chain, lateral (select * from pg_type where oid = chain.typbasetype limit 1) t)
            select * from chain where typbasetype = 0) base
          where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum))
      from member join pg_class c on c.oid = member.oid left join leaves using (root)
      where member.oid = member.root order by c.oid\
      """;

  private Catalog() {}

  public static List<Listed> list(Session session) {
    return session.query(
        LIST,
        row ->
            new Listed(
                row.getLong(1),
                new TableName(row.getString(2), row.getString(3)),
                row.getBoolean(4),
                row.getBoolean(5)));
  }

  public static List<CatalogTable> describe(Session session, Predicate<Listed> wanted) {
    return describe(
        session, list(session).stream().filter(wanted).mapToLong(Listed::oid).toArray());
  }

  /** Describes those of the tables that still exist, oldest first. */
  public static List<CatalogTable> describe(Session session, long... oids) {
    return session.query(
        DESCRIBE, row -> Json.read(row.getString(1), CatalogTable.class), (Object) oids);
  }
}

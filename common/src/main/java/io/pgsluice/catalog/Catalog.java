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
      return table && logged && !name.equals(Description.TABLE);
    }
  }

  /**
   * Follows {@code pg_attribute}, and gives {@code base} the OID and modifier under any domains.
   */
  public static final String BASE_TYPE =
      """
      cross join lateral (
        with recursive chain as (
          select oid, atttypmod as modifier, typbasetype, typtypmod from pg_type where oid = atttypid
          union all
          select t.oid, chain.typtypmod, t.typbasetype, t.typtypmod from chain, lateral (select * from pg_type where oid = chain.typbasetype limit 1) t)
        select * from chain where typbasetype = 0) base
      """;

  private static final String LIST =
      """
      select c.oid::int8, nspname, relname, relkind in ('r', 'p') and not relispartition, relpersistence = 'p'
      from pg_class c join pg_namespace n on n.oid = relnamespace
      where relkind in ('r', 'p', 'v', 'm', 'f') and nspname !~ '^(pg_|information_schema$)' and relname !~ '^_sluice_' and (nspname <> 'pgsluice' or relname = 'objects')
      order by c.oid\
      """;

  /** The limits keep the planner from scanning whole catalogs for one table. */
  private static final String DESCRIBE =
      """
      with recursive tree (root, oid, levels) as (
        select oid, oid, '[]'::jsonb from pg_class where oid = any (?::int8[]::oid[])
        union all
        select root, inhrelid, levels || jsonb_build_object('attached', h.xmin::text::int8,
          'boundSql', pg_get_expr(child.relpartbound, 0),
          'column', (select attname from pg_partitioned_table
            join pg_attribute on attrelid = partrelid and attnum = partattrs[0]
            where partrelid = inhparent and (select opcdefault from pg_opclass where oid = partclass[0])
              and (select bool_and(collisdeterministic) from pg_collation
                where oid in (attcollation, partcollation[0])) is not false))
        from tree join pg_inherits h on inhparent = tree.oid
        join pg_class child on child.oid = inhrelid and child.relispartition),
      member as (
        select root, m.oid, i.indclass, json_build_object('oid', m.oid::int8,
          'name', json_build_object('schema', nspname, 'name', relname), 'levels', levels,
          'fills', (select coalesce(json_object_agg(attname, array_to_string(attmissingval, '')), '{}')
            from pg_attribute where attrelid = m.oid and attnum > 0 and atthasmissing and not attisdropped),
          'toast', case when (select true from pg_publication_rel where prrelid = root limit 1) is null then reltoastrelid::int8 end,
          'file', relfilenode::int8,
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
        'columnVersions', array(
          select xmin::text::int8 from pg_attribute where attrelid = c.oid and attnum > 0 order by attnum),
        'columns', array(
          select json_build_object('number', attnum, 'name', attname, 'declaredType', atttypid::int8,
            'declaredModifier', atttypmod, 'declaredSql', format_type(atttypid, atttypmod),
            'baseType', base.oid::int8, 'baseModifier', base.modifier, 'baseSql', format_type(base.oid, -1),
            'collateSql', case when attcollation = 0 then '' else ' collate ' || attcollation::regcollation end,
            'defaultId', coalesce(d.oid::int8, 0), 'generation', attgenerated,
            'expressionSql', case when attgenerated <> '' then pg_get_expr(adbin, adrelid) end,
            'inputs', array(select distinct found[1]::int from regexp_matches(adbin::text, ':varattno ([0-9]+)', 'g') found where attgenerated <> '' order by 1),
            'labels', case when base.oid < 16384 then '{}' else (
              select coalesce(json_object_agg(enumlabel, xmin::text::int8), '{}') from pg_enum
              where enumtypid = base.oid) end,
            'meaning', concat(case when attgenerated <> '' then d.oid end, case when base.oid >= 16384 then (
              with recursive part (type) as (
                select base.oid
                union
                select next from part, lateral (select * from pg_type where oid = type limit 1) t, lateral (
                  select typelem union all select typbasetype
                  union all select atttypid from pg_attribute where attrelid = typrelid and attnum > 0
                  union all select rngsubtype from pg_range where type in (rngtypid, rngmultitypid)) more (next)
                where next >= 16384)
              select md5(string_agg(concat(type,
                array(select xmin from pg_enum where enumtypid = type and type <> base.oid order by oid),
                array(select attnum from pg_attribute where attnum > 0 and not attisdropped
                  and attrelid = (select typrelid from pg_type where oid = type) order by 1)), '' order by type))
              from part) end))
          from pg_attribute a
          left join pg_attrdef d on atthasdef and adrelid = attrelid and adnum = attnum
      """
          + BASE_TYPE
          + """
              where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum))
          from member left join leaves using (root), lateral (select * from pg_class where oid = member.oid limit 1) c
          where member.oid = member.root order by member.oid\
          """;

  /** Temporary tables come and go, and mean nothing to us. */
  private static final String VERSION =
      """
      select concat((select row(count(*), sum(xmin::text::int8)) from (
        select xmin from pg_class where oid >= 16384 and relpersistence <> 't'
        union all select xmin from pg_attribute where attnum > 0 and attrelid >= 16384
          and attrelid not in (select oid from pg_class where relpersistence = 't')
        union all select xmin from pg_index where indisprimary or indisreplident
        union all select xmin from pg_attrdef union all select xmin from pg_enum
        union all select xmin from pg_inherits union all select xmin from pg_namespace
        union all select xmin from pg_publication union all select xmin from pg_publication_rel
        union all select xmin from pg_auth_members) written),
        (select row(rolsuper, rolbypassrls) from pg_roles where rolname = current_user))\
      """;

  private Catalog() {}

  /** Changes when any description may have, and is far cheaper than those. */
  public static String version(Session session) {
    return session.text(VERSION);
  }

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

package io.pgsluice.sink.mirror;

import io.pgsluice.model.Json;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.schema.Switch;
import java.util.List;
import java.util.Optional;

/**
 * What writing to a table has to allow for.
 *
 * @param trusted whether its owner has the sink's rights anyway
 * @param shared whether it or a partition belongs to a role that has not
 * @param contested whether a row can meet another in more than its key
 * @param uniqueKeys the columns of its unique indexes
 * @param silencers for the triggers and rules that fire on a replica too
 * @param rights what its owner lacks to write to it, but for functions that would give it other
 *     rights
 */
record Traits(
    TableName name,
    boolean partitioned,
    String owner,
    boolean trusted,
    boolean shared,
    boolean contested,
    List<List<String>> uniqueKeys,
    List<Switch> silencers,
    List<Switch> rights) {

  private static final String QUERY =
      """
      with recursive tree (oid) as (
        select ?::int8::oid union all select inhrelid from tree join pg_inherits on inhparent = tree.oid
        join pg_class c on c.oid = inhrelid and relispartition),
      firing (oid, what, state) as (
        select tree.oid, format('TRIGGER %I', tgname), tgenabled from tree join pg_trigger on tgrelid = tree.oid
        union all select tree.oid, format('RULE %I', rulename), ev_enabled from tree join pg_rewrite on ev_class = tree.oid),
      used (class, id) as (
        select 'pg_class'::regclass::oid, oid from tree
        union select next.* from used, lateral (
          select classid, objid from pg_depend where refclassid = class and refobjid = id and deptype in ('a', 'i')
            and classid in ('pg_constraint'::regclass, 'pg_attrdef'::regclass, 'pg_class'::regclass)
          union all select refclassid, refobjid from pg_depend where classid = class and objid = id
            and refclassid in ('pg_proc'::regclass, 'pg_type'::regclass) offset 0) next)
      select json_build_object('name', json_build_object('schema', nspname, 'name', relname), 'partitioned', relkind = 'p',
        'owner', rolname, 'trusted', rolsuper or rolname = current_user,
        'shared', exists (select from tree join pg_class member using (oid) join pg_roles other on other.oid = member.relowner
          where not other.rolsuper and other.rolname <> current_user),
        'contested', relkind = 'p' or (select count(*) > 1 from pg_index where indrelid = c.oid and (indisunique or indisexclusion)),
        'uniqueKeys', array(
          select to_json(array(select attname from pg_attribute where attrelid = indrelid and attnum = any (indkey[0:indnkeyatts - 1])))
          from pg_index where indrelid = c.oid and indisunique and indisvalid and indpred is null and indexprs is null),
        'silencers', array(
          select json_build_object('on', format('ALTER TABLE ONLY %s DISABLE %s', oid::regclass, what),
            'off', format('ALTER TABLE ONLY %s ENABLE %s %s', oid::regclass, case state when 'A' then 'ALWAYS' else 'REPLICA' end, what))
          from firing where state in ('A', 'R')),
        'rights', case when rolsuper then '{}' else array(
          select json_build_object('on', format('GRANT %s TO %I', lacking, rolname), 'off', format('REVOKE %s FROM %I', lacking, rolname)) from (
            select wanted || ' ON ' || c.oid::regclass from unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) wanted
            where not has_table_privilege(relowner, c.oid, wanted)
            union select 'USAGE ON SCHEMA ' || used::regnamespace from (
              select relnamespace union select typnamespace from pg_attribute join pg_type t on t.oid = atttypid where attrelid = c.oid) u (used)
            where not has_schema_privilege(relowner, used, 'usage')
            union select 'EXECUTE ON ROUTINE ' || p.oid::regprocedure from used join pg_proc p on class = 'pg_proc'::regclass and p.oid = id
            where not prosecdef and prolang in (select oid from pg_language where lanpltrusted)
              and not has_function_privilege(relowner, p.oid, 'execute')) l (lacking)
          union all select json_build_object('on', format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', c.oid::regclass),
            'off', format('ALTER TABLE %s FORCE ROW LEVEL SECURITY', c.oid::regclass))
          where relrowsecurity and relforcerowsecurity and not rolbypassrls) end)
      from pg_class c join pg_namespace n on n.oid = relnamespace join pg_roles r on r.oid = relowner
      where c.oid = (select oid from tree limit 1) and relkind in ('r', 'p')\
      """;

  /** Empty if there is no such table. */
  static Optional<Traits> of(Session session, long oid) {
    return session.first(QUERY, row -> Json.read(row.getString(1), Traits.class), oid);
  }

  /** What to put after FROM: an inheritance parent stands for its own rows alone. */
  String fromSql() {
    return (partitioned ? "" : "only ") + Sql.name(name);
  }
}

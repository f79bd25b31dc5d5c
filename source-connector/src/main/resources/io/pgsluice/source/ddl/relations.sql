-- Tables, views, sequences and indexes.

create or replace function pgsluice.base_type(type oid, modifier int) returns jsonb language plpgsql as $$
declare under record;
begin
  if type >= 16384 then
    select typbasetype, typtypmod into under from pg_type where oid = type and typtype = 'd';
    if found then
      return pgsluice.base_type(under.typbasetype, under.typtypmod);
    end if;
  end if;
  return jsonb_build_object('baseType', type::int8, 'baseModifier', modifier);
end$$;

create or replace function pgsluice.columns(r pg_class) returns jsonb language plpgsql as $$
declare stored oid := r.oid;
begin
  -- Only a table that holds rows knows the value of those that are older than a column.
  if r.relkind = 'p' then
    with recursive tree (oid) as (
      select r.oid union all select inhrelid from tree join pg_inherits on inhparent = tree.oid)
    select min(oid) into stored from tree join pg_class using (oid) where relkind = 'r';
  end if;
  return (
    select coalesce(jsonb_agg(pgsluice.base_type(atttypid, atttypmod) || jsonb_build_object(
      'number', attnum, 'name', attname, 'type', format_type(atttypid, atttypmod),
      'stamp', concat_ws(' ', atttypid, atttypmod, attcollation), 'local', attislocal,
      'collation', case when attcollation <> (select typcollation from pg_type where oid = atttypid)
        then attcollation::regcollation::text end,
      'generation', case attgenerated when 's' then 'STORED' when 'v' then 'VIRTUAL' end,
      'expression', case when attgenerated <> '' then
        (select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = r.oid and adnum = attnum) end,
      'fill', (select array_to_string(s.attmissingval, '') from pg_attribute s
        where s.attrelid = stored and s.attname = a.attname and s.atthasmissing),
      'notNull', case when attnotnull then coalesce(
        (select case when convalidated then jsonb_build_object('name', conname, 'local', conislocal) else 'null' end
          from pg_constraint where conrelid = r.oid and contype = 'n' and conkey[1] = attnum), '{}') end)
      order by attnum), '[]')
    from pg_attribute a where attrelid = r.oid and attnum > 0 and not attisdropped);
end$$;

create or replace function pgsluice.column_options(r pg_class) returns jsonb language plpgsql as $$
declare storages constant jsonb := '{"p": "PLAIN", "e": "EXTERNAL", "m": "MAIN", "x": "EXTENDED"}';
begin
  return (
    select coalesce(jsonb_agg(o order by attnum), '[]')
    from pg_attribute, lateral (select typstorage from pg_type where oid = atttypid offset 0) t,
      jsonb_array_elements(pgsluice.parameters(attoptions, attnum)
        || pgsluice.option(attstattarget >= 0, 'SET STATISTICS ' || attstattarget, 'SET STATISTICS -1', attnum)
        || pgsluice.option(attstorage <> typstorage, 'SET STORAGE ' || (storages ->> attstorage::text),
          'SET STORAGE ' || (storages ->> typstorage::text), attnum)
        || pgsluice.option(attcompression <> '', 'SET COMPRESSION '
          || case attcompression when 'l' then 'lz4' else 'pglz' end, 'SET COMPRESSION DEFAULT', attnum)) o
    where attrelid = r.oid and attnum > 0 and not attisdropped
      and (attoptions is not null or attstattarget >= 0 or attstorage <> typstorage or attcompression <> ''));
end$$;

create or replace function pgsluice.describe_table(r pg_class) returns jsonb language plpgsql as $$
declare bound text := pg_get_expr(r.relpartbound, r.oid);
begin
  return jsonb_build_object('kind', 'TABLE', 'relation', r.oid, 'rows', r.relpersistence = 'p',
    'layout', jsonb_build_object('columns', pgsluice.columns(r), 'width', r.relnatts,
      'partitionBy', pg_get_partkeydef(r.oid), 'bound', bound,
      -- Postgres would evaluate a key's expressions, with our rights.
      'condition', case when bound ~ '^FOR VALUES (IN|FROM)' and not exists (select from pg_partitioned_table
        where partexprs is not null and partrelid in (select pg_partition_ancestors(r.oid)))
        then pg_get_partition_constraintdef(r.oid) end,
      'parents', array(select 'pg_class:' || inhparent from pg_inherits where inhrelid = r.oid order by inhseqno)),
    'options', pgsluice.option(r.relrowsecurity, 'ENABLE ROW LEVEL SECURITY', 'DISABLE ROW LEVEL SECURITY')
      || pgsluice.option(r.relforcerowsecurity, 'FORCE ROW LEVEL SECURITY', 'NO FORCE ROW LEVEL SECURITY')
      || pgsluice.option(r.relpersistence = 'u', 'SET UNLOGGED', 'SET LOGGED')
      || pgsluice.option(r.reloftype <> 0, 'OF ' || r.reloftype::regtype, 'NOT OF')
      || pgsluice.option(r.relreplident <> 'd', case r.relreplident when 'f' then 'REPLICA IDENTITY FULL'
        when 'n' then 'REPLICA IDENTITY NOTHING' end, 'REPLICA IDENTITY DEFAULT')
      || pgsluice.option(exists (select from pg_index where indrelid = r.oid and indisclustered), null,
        'SET WITHOUT CLUSTER')
      || pgsluice.storage(r) || pgsluice.column_options(r));
end$$;

create or replace function pgsluice.describe_view(r pg_class) returns jsonb language plpgsql as $$
declare query text := rtrim(pg_get_viewdef(r.oid), ';');
begin
  return jsonb_build_object('layout', jsonb_build_object('columns', pgsluice.columns(r))) || case r.relkind
    when 'v' then jsonb_build_object('kind', 'VIEW', 'alter', format('CREATE OR REPLACE VIEW %s%s AS%s',
      r.oid::regclass, ' WITH (' || pgsluice.assignments(r.reloptions) || ')', query))
    else jsonb_build_object('kind', 'MATERIALIZED_VIEW',
      'create', format('CREATE MATERIALIZED VIEW %s AS%s WITH NO DATA', r.oid::regclass, query),
      'options', pgsluice.storage(r) || pgsluice.column_options(r)) end;
end$$;

create or replace function pgsluice.describe_sequence(r pg_class) returns jsonb language plpgsql as $$
declare
  name text := r.oid::regclass;
  used record;
  settings text;
  alteration text;
begin
  select refobjid, deptype = 'i' as identity, attname,
    case attidentity when 'a' then 'ALWAYS' else 'BY DEFAULT' end as generated into used
  from pg_depend join pg_attribute on attrelid = refobjid and attnum = refobjsubid
  where classid = 'pg_class'::regclass and objid = r.oid and deptype in ('a', 'i');
  select format('AS %s INCREMENT %s MINVALUE %s MAXVALUE %s START %s CACHE %s %s', seqtypid::regtype,
    seqincrement, seqmin, seqmax, seqstart, seqcache, case when seqcycle then 'CYCLE' else 'NO CYCLE' end)
  into settings from pg_sequence where seqrelid = r.oid;
  -- Without RESTART the old value may lie outside the new range. The sink sets the value again.
  alteration := format('ALTER SEQUENCE %s %s RESTART', name, settings);
  if used.identity then
    return jsonb_build_object('kind', 'IDENTITY', 'relation', used.refobjid,
      'create', format('ALTER TABLE %s ALTER %I ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s); %s',
        used.refobjid::regclass, used.attname, used.generated, name, alteration),
      'alter', format('ALTER TABLE %s ALTER %I SET GENERATED %s; %s',
        used.refobjid::regclass, used.attname, used.generated, alteration));
  end if;
  settings := settings || ' OWNED BY ' || coalesce(used.refobjid::regclass || '.' || quote_ident(used.attname), 'NONE');
  return jsonb_build_object('kind', 'SEQUENCE', 'relation', used.refobjid,
    'create', format('CREATE SEQUENCE %s %s', name, settings),
    'alter', format('ALTER SEQUENCE %s %s RESTART', name, settings),
    'options', pgsluice.option(r.relpersistence = 'u', 'SET UNLOGGED', 'SET LOGGED'));
end$$;

-- What an index has whether or not a constraint stands for it.
create or replace function pgsluice.index_aspects(id oid) returns jsonb language plpgsql as $$
begin
  return (
    select jsonb_build_object('relation', indrelid, 'key', indisprimary or indisreplident,
      'alter', nullif(concat(
        case when indisreplident then format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I;', indrelid::regclass, relname) end,
        case when indisclustered then format('ALTER TABLE %s CLUSTER ON %I;', indrelid::regclass, relname) end), ''),
      'options', pgsluice.storage(c) || (
        select coalesce(jsonb_agg(pgsluice.option(true, format('ALTER %s SET STATISTICS %s', attnum, attstattarget),
          format('ALTER %s SET STATISTICS -1', attnum)) -> 0 order by attnum), '[]')
        from pg_attribute where attrelid = id and attstattarget >= 0))
      || case when indisvalid then '{}' else pgsluice.left_out('It is not valid at the source.') end
    from pg_index, pg_class c where indexrelid = id and c.oid = id);
end$$;

create or replace function pgsluice.describe_relation(id oid) returns jsonb language plpgsql as $$
declare
  r pg_class;
  body jsonb;
  column_grants jsonb;
begin
  select * into r from pg_class where oid = id;
  if r.relkind in ('i', 'I') then
    body := pgsluice.index_aspects(id);
    -- Without ONLY it takes in the partitions' indexes, or makes them.
    return jsonb_build_object('kind', 'INDEX',
      'parent', (select 'pg_class:' || inhparent from pg_inherits where inhrelid = id),
      'create', concat_ws('; ', replace(pg_get_indexdef(id), quote_ident(r.relname) || ' ON ONLY ',
        quote_ident(r.relname) || ' ON '), body ->> 'alter')) || body;
  elsif r.relkind in ('r', 'p') then
    body := pgsluice.describe_table(r);
  elsif r.relkind in ('v', 'm') then
    body := pgsluice.describe_view(r);
  elsif r.relkind = 'S' then
    body := pgsluice.describe_sequence(r);
  else
    return null;
  end if;
  body := body || pgsluice.rights(r.relacl, (case r.relkind when 'S' then 's' else 'r' end)::"char", r.relowner);
  select jsonb_agg(g order by attnum) into column_grants
  from pg_attribute, jsonb_array_elements(pgsluice.grants(attacl, 'c', r.relowner, attnum)) g
  where attrelid = id and attnum > 0 and not attisdropped and attacl is not null;
  return body || case when column_grants is null then '{}'
    else jsonb_build_object('customGrants', true, 'grants', (body -> 'grants') || column_grants) end;
end$$;

-- The contents of a relation, where those do not come as a table's rows.
create or replace function pgsluice.describe_contents(id oid) returns jsonb language plpgsql as $$
begin
  return (
    select jsonb_build_object('identity', 'the contents of ' || id::regclass, 'relation', id,
      'needs', array['pg_class:' || id]) || case relkind
      when 'm' then jsonb_build_object('kind', 'REFRESH', 'file', relfilenode,
        'alter', 'REFRESH MATERIALIZED VIEW %1$s', 'undo', 'REFRESH MATERIALIZED VIEW %1$s WITH NO DATA')
      when 'S' then pgsluice.left_out(format('Run at the source: GRANT SELECT ON %s TO %I;', id::regclass, current_user))
      else pgsluice.left_out('The table is unlogged, so its rows are not in the log.') end
    from pg_class where oid = id and case relkind when 'm' then relispopulated when 'r' then relpersistence = 'u'
      when 'S' then not has_sequence_privilege(id, 'select') end);
end$$;

-- What the source calls.

-- Returns whether the description has changed.
create or replace function pgsluice.record(object text, earlier jsonb, body jsonb) returns boolean
language plpgsql as $$
begin
  -- A mirror would drop a table that has only become an extension's, or has moved to a schema of ours.
  if body is null and earlier ->> 'kind' = 'TABLE'
      and exists (select from pg_class where oid = substring(object from '^pg_class:(.*)')::oid) then
    body := earlier || '{"leftOut": "It has become part of an extension, or of pgsluice."}';
  end if;
  if body is not distinct from earlier then
    return false;
  end if;
  insert into pgsluice.objects (key, needs, description)
  values (object, array(select jsonb_array_elements_text(body -> 'needs')), body);
  return true;
end$$;

-- Records whatever the triggers have not. Fails while a transaction that they fired in is open.
create or replace function pgsluice.compare(with_schema boolean, with_passwords boolean) returns void
language plpgsql security definer :pinned as $$
declare
  differing text[];
  fresh boolean := not exists (select from pgsluice.objects);
begin
  differing := array(
    select key from (
      select pgsluice.global_keys(with_passwords)
      union select pgsluice.schema_keys() where with_schema
      union select key from pgsluice.objects where case when starts_with(key, 'password:') then with_passwords
        else with_schema or key ~ '^(pg_authid|powers|membership|settings|pg_database|pg_tablespace):' end
      offset 0) k (key)
    where case when fresh then true else pgsluice.describe(key) is distinct from pgsluice.latest(key) end);
  if differing = '{}' and not with_schema then
    return;
  end if;
  -- Described again under the lock, or an older description could follow a trigger's.
  lock pgsluice.objects in share row exclusive mode nowait;
  perform pgsluice.record(key, pgsluice.latest(key), pgsluice.describe(key)) from unnest(differing) key;
  delete from pgsluice.objects o where description is null
    or exists (select from pgsluice.objects later where later.key = o.key and later.version > o.version);
end$$;

-- Changes when a description may have, and is far cheaper than a comparison.
create or replace function pgsluice.catalog_version() returns text language plpgsql security definer :pinned as $$
declare version text;
begin
  execute format('select concat(count(*), '' '', sum(xmin::text::int8)) from (%s) written', (
    select string_agg('select xmin from ' || source, ' union all ') from (
      select catalog || case catalog
        when 'pg_class' then ' where relpersistence <> ''t'''
        when 'pg_publication' then ' where pubname !~ ''^pgsluice_'''
        when 'pg_type' then ' where typtype not in (''b'', ''c'') or typacl is not null'
        else ' where oid >= 16384 or oid = 2200' end from pgsluice.catalogs() catalog
      union all select unnest(array['pg_index', 'pg_enum', 'pg_inherits', 'pg_sequence', 'pg_description', 'pg_seclabel',
        'pg_ts_config_map', 'pg_auth_members', 'pg_shdepend where dbid = 0', 'pg_proc where proacl is not null',
        'pg_attribute where attnum > 0 and attrelid >= 16384
          and attrelid not in (select oid from pg_class where relpersistence = ''t'')'])) s (source)))
  into version;
  return concat(version, (select md5(string_agg(concat(oid, rolname, rolsuper, rolcreaterole), ',' order by oid)) from pg_roles),
    (select md5(string_agg(oid || spcname, ',' order by oid)) from pg_tablespace),
    exists (select from pg_largeobject_metadata));
end$$;

-- Reading one that has yet to give out its value is slow, so that is done on request.
create or replace function pgsluice.sequence_values(with_unused boolean, out id bigint, out value bigint, out called boolean)
returns setof record language plpgsql security definer :pinned set lock_timeout = '20ms' as $$
declare
  locked oid[] := '{}';
  found_values bigint[];
  sequences oid[];
begin
  for attempt in 1..3 loop
    begin
      select array_agg(seqrelid), array_agg(pg_sequence_last_value(seqrelid)) into sequences, found_values
      from pg_sequence join pg_class c on c.oid = seqrelid
      where relpersistence <> 't' and relnamespace <> 'pgsluice'::regnamespace and seqrelid <> all (locked)
        and has_sequence_privilege(seqrelid, 'select');
      return query select s::int8, v, true from unnest(sequences, found_values) u (s, v) where v is not null;
      for id in select s from unnest(sequences, found_values) u (s, v) where v is null and with_unused loop
        execute format('select last_value, is_called from %s', case when current_setting('server_version_num')::int >= 180000
          then format('pg_get_sequence_data(%s)', id) else id::oid::regclass::text end) into value, called;
        return next;
      end loop;
      return;
    exception when lock_not_available or undefined_table or syntax_error or internal_error then
      -- One is being altered or dropped, and gives out no value meanwhile.
      locked := array(select relation from pg_locks
        where relation is not null and mode in ('ShareRowExclusiveLock', 'AccessExclusiveLock'));
    end;
  end loop;
end$$;

create or replace function pgsluice.remove_capture() returns void language plpgsql :pinned as $$
begin
  drop event trigger if exists pgsluice_changed;
  drop event trigger if exists pgsluice_dropped;
  drop table pgsluice.objects;
  execute 'drop function ' || (select string_agg(oid::regprocedure::text, ', ') from pg_proc
    where pronamespace = 'pgsluice'::regnamespace and proname !~ '^_sluice_|_hold');
  -- A sink may keep its tables there.
  if not exists (select from pg_class where relnamespace = 'pgsluice'::regnamespace) then
    drop schema pgsluice;
  end if;
end$$;

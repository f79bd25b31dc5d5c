-- What the event triggers run.

-- The objects whose descriptions may change with this one's.
create or replace function pgsluice.dependents(object text, changed boolean) returns setof text language plpgsql as $$
declare
  catalog oid := split_part(object, ':', 1)::regclass;
  id oid := split_part(object, ':', 2);
begin
  return query
    select key from (
      select pgsluice.key_of(classid, objid) from pg_depend where refclassid = catalog and refobjid = id
        and (deptype in ('n', 'a', 'P') or deptype = 'i' and classid = 'pg_class'::regclass)
      union select key from pgsluice.objects where needs @> array[object]
      union select 'contents:' || id where catalog = 'pg_class'::regclass) d (key)
    -- Of a table's many partitions, only those that have just come or gone.
    where changed or not starts_with(key, 'pg_class:') or not exists (
      select from pg_class where oid = split_part(key, ':', 2)::oid and relkind in ('r', 'p') and age(xmin) > 0);
end$$;

-- Past a thousand dependents, the comparison takes over.
create or replace function pgsluice.follow(touched text[]) returns void language plpgsql as $$
declare
  queue text[] := touched;
  at int := 0;
  earlier jsonb;
  body jsonb;
  changed boolean;
begin
  while at < least(cardinality(queue), cardinality(touched) + 1000) loop
    at := at + 1;
    earlier := pgsluice.latest(queue[at]);
    body := pgsluice.describe(queue[at]);
    changed := pgsluice.record(queue[at], earlier, body);
    continue when not body ? 'address' or body is null or cardinality(queue) > cardinality(touched) + 1000;
    if (changed or at <= cardinality(touched)) and (queue[at] ~ '^pg_(class|type|constraint):'
        or earlier -> 'identity' <> body -> 'identity') then
      queue := queue || array(select pgsluice.dependents(queue[at], changed) except select unnest(queue));
    end if;
    -- Roles fire no trigger, and must not arrive after what needs them.
    if changed then
      queue := queue || array(
        select 'pg_authid:' || refobjid from pg_shdepend
        where dbid = (select oid from pg_database where datname = current_database())
          and classid = split_part(queue[at], ':', 1)::regclass and objid = split_part(queue[at], ':', 2)::oid
          and refclassid = 'pg_authid'::regclass
        except select unnest(queue));
    end if;
  end loop;
end$$;

-- Postgres does not say what a GRANT was on. In a long transaction, the comparison takes over.
create or replace function pgsluice.granted() returns text[] language plpgsql as $$
begin
  return array(
    select 'pg_class:' || oid from pg_class where relacl is not null and age(xmin) <= 0
    union all select 'pg_class:' || attrelid from pg_attribute where attacl is not null and age(xmin) <= 0
    union all select 'pg_proc:' || oid from pg_proc where proacl is not null and age(xmin) <= 0
    union all select 'pg_type:' || oid from pg_type where typacl is not null and age(xmin) <= 0
    union all select 'pg_namespace:' || oid from pg_namespace where nspacl is not null and age(xmin) <= 0
    union all select 'pg_default_acl:' || oid from pg_default_acl where age(xmin) <= 0
    union all select distinct key from pgsluice.objects where starts_with(key, 'pg_default_acl:')
    limit 50);
end$$;

-- Harmless: a published table with no replica identity would refuse updates.
create or replace function pgsluice.protect(id oid) returns void language plpgsql as $$
declare
  root oid := coalesce(pg_partition_root(id), id);
  publications name[] := array(
    select pubname from pg_publication_rel join pg_publication p on p.oid = prpubid
    where prrelid = root and starts_with(obj_description(p.oid, 'pg_publication'), 'Managed by pgsluice'));
  publication name;
  member regclass;
begin
  if publications = '{}' then
    return;
  end if;
  for member in
    with recursive tree (oid) as (
      select id union all select inhrelid from tree join pg_inherits on inhparent = tree.oid
      join pg_class c on c.oid = inhrelid and relispartition)
    select oid from tree join pg_class c using (oid) where relkind = 'r' and relreplident <> 'f' and not exists (
      select from pg_index where indrelid = c.oid and indisvalid and indimmediate
        and case relreplident when 'i' then indisreplident when 'd' then indisprimary end)
  loop
    if member <> root and (select relreplident from pg_class where oid = root) = 'f' then
      execute format('alter table %s replica identity full', member);
    else
      foreach publication in array publications loop
        execute format('alter publication %I drop table only %s', publication, root::regclass);
      end loop;
      return;
    end if;
  end loop;
end$$;

-- It never fails, and waits only a moment for a lock: the comparison records what it gives up on.
create or replace function pgsluice.on_ddl() returns event_trigger language plpgsql security definer
:pinned set lock_timeout = '200ms' as $$
declare touched text[];
begin
  if tg_tag like '%PUBLICATION' then
    return;
  end if;
  if tg_event = 'sql_drop' then
    touched := array(select distinct classid::regclass || ':' || objid from pg_event_trigger_dropped_objects()
      where not is_temporary);
  else
    touched := array(
      select distinct unnest(case when objid is null then pgsluice.granted() else array[pgsluice.key_of(classid, objid)] end)
      from pg_event_trigger_ddl_commands() where coalesce(schema_name, '') !~ '^(pg_temp|pgsluice$)');
  end if;
  begin
    -- An older snapshot would describe what others have changed since, and a serializable one could fail the commit.
    if current_setting('transaction_isolation') <> 'read committed' then
      touched := '{}';
    elsif tg_event = 'sql_drop' then
      touched := touched || array(select key from pgsluice.objects where needs && touched except select unnest(touched));
    end if;
    perform pgsluice.follow(touched);
    if tg_tag = 'REFRESH MATERIALIZED VIEW' then
      perform pgsluice.record(contents, null, pgsluice.describe(contents))
      from unnest(touched) key, replace(key, 'pg_class', 'contents') contents;
    end if;
  exception when others then
    raise log 'pgsluice did not record %: %', tg_tag, sqlerrm;
  end;
  if tg_event = 'ddl_command_end' and tg_tag in ('CREATE TABLE', 'ALTER TABLE') then
    perform pgsluice.protect(objid) from pg_event_trigger_ddl_commands() where object_type = 'table';
  elsif tg_event = 'sql_drop' and tg_tag <> 'ALTER TABLE' then
    perform pgsluice.protect(prrelid) from pg_publication_rel join pg_class c on c.oid = prrelid
    where relreplident <> 'f' and exists (select from pg_event_trigger_dropped_objects() where object_type = 'index')
      and not exists (select from pg_index where indrelid = c.oid and case relreplident when 'i' then indisreplident else indisprimary end);
  end if;
exception when others then
  raise log 'pgsluice did not record %: %', tg_tag, sqlerrm;
end$$;

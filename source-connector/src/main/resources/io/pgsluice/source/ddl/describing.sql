-- One description for each key, whether a trigger or a comparison asks.

create or replace function pgsluice.describe_object(class text, id oid) returns jsonb language plpgsql as $$
declare
  catalog oid := class::regclass;
  object record;
  body jsonb;
  commented record;
begin
  select * into object from pg_identify_object(catalog, id, 0);
  if object.identity is null or object.schema ~ '^"?(pg_|pgsluice$)' or pgsluice.key_of(catalog, id) <> class || ':' || id then
    return null;
  end if;
  body := case
    when object.type = 'foreign table' then pgsluice.describe_definition(class, id, object.identity)
    when class = 'pg_class' then pgsluice.describe_relation(id)
    when class = 'pg_constraint' then pgsluice.describe_constraint(id)
    when class = 'pg_attrdef' then pgsluice.describe_default(id)
    when class = 'pg_trigger' then pgsluice.describe_trigger(id)
    when class = 'pg_rewrite' then pgsluice.describe_rule(id)
    when class = 'pg_policy' then pgsluice.describe_policy(id)
    when class = 'pg_statistic_ext' then pgsluice.describe_statistics(id)
    when class = 'pg_type' then pgsluice.describe_type(id, object.identity)
    when class = 'pg_proc' then pgsluice.describe_routine(id)
    when starts_with(class, 'pg_ts_') then pgsluice.describe_text_search(class, id, object.identity)
    when class in ('pg_authid', 'pg_database', 'pg_tablespace') then pgsluice.describe_global(class, id, object.identity)
    else pgsluice.describe_definition(class, id, object.identity) end;
  if body is null then
    return null;
  end if;
  -- A composite type's columns are those of a relation.
  select 'pg_class'::regclass::oid as classoid, case when class = 'pg_type' then
    (select typrelid from pg_type where oid = id) end as objoid into commented;
  return (
    select jsonb_build_object('identity', object.identity,
      'name', case when class = 'pg_type' then (parse_ident(object.name))[1] else object_names[cardinality(object_names)] end,
      'schema', case when object.schema is not null then (parse_ident(object.schema))[1] end,
      'address', jsonb_build_object('type', type, 'names', object_names, 'arguments', object_args),
      'needs', pgsluice.needs(catalog, id),
      'comments', (select jsonb_object_agg(objsubid, description) from (
        select objsubid, description from pg_description where objoid = id and classoid = catalog
        union all select objsubid, description from pg_description
        where objoid = commented.objoid and classoid = commented.classoid
        union all select 0, description from pg_shdescription where objoid = id and classoid = catalog) d),
      'labels', (select jsonb_agg(jsonb_build_object('column', objsubid, 'provider', provider, 'label', label)) from (
        select objsubid, provider, label from pg_seclabel where objoid = id and classoid = catalog
        union all select 0, provider, label from pg_shseclabel where objoid = id and classoid = catalog order by 1, 2) l))
      || body
    from pg_identify_object_as_address(catalog, id, 0));
end$$;

-- Adds what an object has from its relation. Null if that is part of an extension.
create or replace function pgsluice.held(body jsonb) returns jsonb language plpgsql as $$
declare
  id oid := body ->> 'relation';
  holder record;
  root oid := id;
begin
  select nspname, relowner, relkind, relispartition into holder
  from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = id;
  if not found or holder.nspname ~ '^(pg_|pgsluice$)' or pgsluice.key_of('pg_class'::regclass, id) <> 'pg_class:' || id then
    return null;
  end if;
  if holder.relispartition then
    root := pg_partition_root(id);
  end if;
  return jsonb_build_object('holder', 'pg_class:' || id, 'owner', pg_get_userbyid(holder.relowner), 'schema', holder.nspname,
    'table', (select jsonb_build_object('schema', nspname, 'name', relname)
      from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = root and relkind in ('r', 'p')))
    || (body - 'relation');
end$$;

create or replace function pgsluice.describe(key text) returns jsonb language plpgsql as $$
declare
  part text[] := string_to_array(key, ':');
  body jsonb;
begin
  body := jsonb_strip_nulls(case part[1]
    when 'contents' then pgsluice.describe_contents(part[2]::oid)
    when 'membership' then pgsluice.describe_membership(part[2]::oid, part[3]::oid, part[4]::oid)
    when 'settings' then pgsluice.describe_settings(part[2]::oid, part[3]::oid)
    when 'powers' then pgsluice.describe_secrets(part[1], part[2]::oid)
    when 'password' then pgsluice.describe_secrets(part[1], part[2]::oid)
    when 'remainder' then pgsluice.describe_remainder(part[2])
    else pgsluice.describe_object(part[1], part[2]::oid) end);
  if body ? 'relation' then
    body := jsonb_strip_nulls(pgsluice.held(body));
  end if;
  body := case when coalesce(body ->> 'schema', '') !~ '^(pg_|pgsluice$|information_schema$)'
    then body || jsonb_build_object('format', 1, 'ordinaryOwner',
      exists (select from pg_roles where rolname = (body ->> 'owner')::name and not rolsuper and not rolcreaterole)) end;
  -- Rolling back gives up the locks that describing took, which the caller's DDL must not keep.
  raise sqlstate 'SL001';
exception
  when sqlstate 'SL001' then return body;
  when lock_not_available then raise;
  when others then
    return pgsluice.left_out('It cannot be described: ' || sqlerrm) || jsonb_build_object('format', 1, 'identity', key);
end$$;

-- What is left out and has no key of its own.
create or replace function pgsluice.describe_remainder(what text) returns jsonb language plpgsql as $$
declare present boolean;
begin
  case what
  when 'large objects' then
    present := exists (select from pg_largeobject_metadata);
  when 'privileges on parameters' then
    present := exists (select from pg_shdepend where classid = to_regclass('pg_parameter_acl'));
  when 'changed privileges on the objects of Postgres and its extensions' then
    present := exists (select from pg_proc p left join pg_init_privs on (objoid, classoid) = (p.oid, p.tableoid)
        where proacl::text is distinct from initprivs::text and (pronamespace = 'pg_catalog'::regnamespace
          or p.oid in (select objid from pg_depend where classid = 'pg_proc'::regclass and deptype = 'e')))
      or exists (select from pg_class c join pg_init_privs on (objoid, classoid, objsubid) = (c.oid, c.tableoid, 0)
        where relacl::text <> initprivs::text);
  when 'comments on the indexes of constraints, and on NOT NULL constraints' then
    present := exists (select from pg_constraint c join pg_description
      on objoid = case when contype = 'n' then c.oid else conindid end
      where contype in ('p', 'u', 'x', 'n') and conrelid >= 16384 and objoid >= 16384);
  when 'the rows, indexes, triggers and policies that were added to the tables of extensions' then
    present := exists (select from pg_extension where extconfig is not null)
      or exists (select from pg_depend member, pg_depend part
        where member.deptype = 'e' and member.classid = 'pg_class'::regclass
          and (part.refclassid, part.refobjid, part.deptype) = (member.classid, member.objid, 'a')
          and part.classid in ('pg_policy'::regclass, 'pg_trigger'::regclass, 'pg_class'::regclass)
          and not part.xmin = member.xmin);
  when 'memberships that were given to the roles of Postgres' then
    present := exists (select from pg_auth_members where member < 16384 and pg_get_userbyid(member) ~ '^pg_'
      and (pg_get_userbyid(member) <> 'pg_monitor' or pg_get_userbyid(roleid) !~ '^pg_(read_all_s|stat_scan)'));
  when 'NO INHERIT on NOT NULL constraints' then
    present := exists (select from pg_constraint where contype = 'n' and connoinherit and conrelid >= 16384);
  else
    present := exists (select from pg_depend where deptype = 'x');
  end case;
  return case when present then
    jsonb_build_object('identity', what) || pgsluice.left_out('pgsluice does not carry these. Copy them with pg_dump.') end;
end$$;

-- The catalogs whose objects are described, if only to say that they are left out.
create or replace function pgsluice.catalogs() returns setof text language sql as $$
  select 'pg_' || pg_catalog.unnest('{namespace,extension,collation,type,class,attrdef,constraint,proc,trigger,
    event_trigger,rewrite,policy,statistic_ext,default_acl,ts_config,ts_dict,ts_parser,ts_template,am,cast,conversion,
    foreign_data_wrapper,foreign_server,language,opclass,operator,opfamily,publication,transform}'::text[])
$$;

create or replace function pgsluice.schema_keys() returns setof text language plpgsql as $$
declare catalog text;
begin
  for catalog in select pgsluice.catalogs() loop
    return query execute format('select %L || oid from %I where %s', catalog || ':', catalog, case catalog
      when 'pg_namespace' then 'oid >= 16384 or oid = 2200'
      when 'pg_class' then $c$oid >= 16384 and relnamespace <> 'pg_toast'::regnamespace and relpersistence <> 't'$c$
      when 'pg_type' then $c$oid >= 16384 and (typelem = 0 or typarray <> 0)
        and typrelid not in (select oid from pg_class where relkind <> 'c')$c$
      when 'pg_constraint' then $c$oid >= 16384 and not (contype = 'n' and conrelid <> 0 and convalidated)$c$
      when 'pg_trigger' then 'not tgisinternal or tgparentid <> 0'
      else 'oid >= 16384' end);
  end loop;
  return query
    select 'contents:' || oid from pg_class where relkind = 'm' or relkind = 'r' and relpersistence = 'u'
      or case when relkind = 'S' then not has_sequence_privilege(oid, 'select') end
    union all select 'pg_subscription:' || oid from pg_subscription
    where subdbid = (select oid from pg_database where datname = current_database())
    union all select 'pg_user_mapping:' || umid from pg_user_mappings
    union all select 'remainder:' || unnest(array['large objects', 'privileges on parameters', 'dependencies on extensions',
      'changed privileges on the objects of Postgres and its extensions',
      'the rows, indexes, triggers and policies that were added to the tables of extensions',
      'memberships that were given to the roles of Postgres', 'NO INHERIT on NOT NULL constraints',
      'comments on the indexes of constraints, and on NOT NULL constraints']);
end$$;

-- Roles, databases and tablespaces. What has no OID of its own names the objects that it needs as
-- %1$s, %2$s and so on, since the sink may have to undo it after they were renamed.

create or replace function pgsluice.describe_global(class text, id oid, name text) returns jsonb
language plpgsql as $$
begin
  case class
  when 'pg_authid' then
    return (
      select jsonb_build_object('kind', 'ROLE', 'create', format('CREATE ROLE %s %s', name, attributes),
        'alter', format('ALTER ROLE %s %s', name, attributes))
      from pg_roles, concat_ws(' ', case when rolcanlogin then 'LOGIN' else 'NOLOGIN' end,
        case when rolinherit then 'INHERIT' else 'NOINHERIT' end,
        case when rolcreaterole then 'CREATEROLE' else 'NOCREATEROLE' end,
        case when rolcreatedb then 'CREATEDB' else 'NOCREATEDB' end,
        'CONNECTION LIMIT ' || rolconnlimit, 'VALID UNTIL ' || quote_literal(rolvaliduntil)) attributes
      where oid = id and rolname !~ '^pg_');
  when 'pg_database' then
    return (
      select pgsluice.rights(datacl, 'd', datdba) || jsonb_build_object('kind', 'DATABASE',
        'current', datname = current_database(),
        'create', concat_ws(' ', format('CREATE DATABASE %s TEMPLATE template0 ENCODING %L LC_COLLATE %L LC_CTYPE %L',
          name, pg_encoding_to_char(encoding), datcollate, datctype), case j ->> 'datlocprovider'
          when 'i' then format('LOCALE_PROVIDER icu ICU_LOCALE %L', coalesce(j ->> 'datlocale', j ->> 'daticulocale'))
          when 'b' then format('LOCALE_PROVIDER builtin BUILTIN_LOCALE %L', j ->> 'datlocale') end,
          'ICU_RULES ' || quote_literal(j ->> 'daticurules'),
          (select 'TABLESPACE ' || quote_ident(spcname) from pg_tablespace where oid = dattablespace and oid >= 16384)),
        'options', pgsluice.option(datconnlimit >= 0, 'CONNECTION LIMIT ' || datconnlimit, 'CONNECTION LIMIT -1')
          || pgsluice.option(datistemplate, 'IS_TEMPLATE true', 'IS_TEMPLATE false')
          || pgsluice.option(not datallowconn, 'ALLOW_CONNECTIONS false', 'ALLOW_CONNECTIONS true'))
      from pg_database d, to_jsonb(d) j where oid = id);
  else
    return (
      select pgsluice.rights(spcacl, 't', spcowner) || jsonb_build_object('kind', 'TABLESPACE',
        'location', pg_tablespace_location(id), 'options', pgsluice.parameters(spcoptions))
      from pg_tablespace where oid = id);
  end case;
end$$;

create or replace function pgsluice.describe_membership(member_id oid, role_id oid, grantor_id oid) returns jsonb
language plpgsql as $$
declare
  -- Before Postgres 16 the grantor needed no rights, and 10 is every cluster's first superuser.
  by_other boolean := grantor_id <> 10 and current_setting('server_version_num')::int >= 160000;
  built_in boolean := pg_get_userbyid(role_id) ~ '^pg_';
  granted text := case when built_in then role_id::regrole::text else '%2$s' end;
  granted_by text := case when by_other then ' GRANTED BY %3$s' else '' end;
begin
  return (
    select jsonb_build_object('kind', 'MEMBERSHIP', 'name', pg_get_userbyid(member), 'role', pg_get_userbyid(roleid),
      'identity', format('the membership of %s in %s', member::regrole, roleid::regrole),
      'needs', array['pg_authid:' || member, 'pg_authid:' || case when built_in then member else roleid end,
        'pg_authid:' || case when by_other then grantor else member end],
      'alter', 'GRANT ' || granted || ' TO %1$s' || case
        when j ? 'set_option' then format(' WITH ADMIN %s, INHERIT %s, SET %s', j ->> 'admin_option',
          j ->> 'inherit_option', j ->> 'set_option') || granted_by
        when admin_option then ' WITH ADMIN OPTION' else '; REVOKE ADMIN OPTION FOR ' || granted || ' FROM %1$s' end,
      'undo', 'REVOKE ' || granted || ' FROM %1$s' || granted_by)
    from pg_auth_members m, to_jsonb(m) j where member = member_id and roleid = role_id and grantor = grantor_id);
end$$;

create or replace function pgsluice.describe_settings(role_id oid, database_id oid) returns jsonb
language plpgsql as $$
declare
  head text := case when role_id = 0 and database_id = 0 then 'ALTER ROLE ALL' when role_id = 0 then 'ALTER DATABASE %1$s'
    when database_id = 0 then 'ALTER ROLE %1$s' else 'ALTER ROLE %1$s IN DATABASE %2$s' end;
  database text := (select datname from pg_database where oid = database_id);
begin
  return (
    select jsonb_build_object(
      'kind', case when role_id <> 0 and coalesce(database = current_database(), true) then 'ROLE_SETTINGS' else 'DATABASE_SETTINGS' end,
      'name', case when role_id <> 0 then pg_get_userbyid(role_id) end,
      'identity', concat('the settings', ' of ' || nullif(role_id, 0)::regrole, ' in ' || quote_ident(database)),
      'needs', array_remove(array['pg_authid:' || nullif(role_id, 0), 'pg_database:' || nullif(database_id, 0)], null),
      'undo', head || ' RESET ALL',
      'alter', head || ' RESET ALL' || string_agg('; ' || head || replace(format(' SET %I TO %s', name,
        -- These are lists of names, each of which must be quoted on its own.
        case when name ~ '^(search_path|temp_tablespaces|.*_preload_libraries)$' then coalesce((
          select string_agg(quote_literal(coalesce(replace(item[1], '""', '"'), item[2])), ', ')
          from regexp_matches(value, '"((?:[^"]|"")*)"|([^", ]+)', 'g') item), '''''')
        else quote_literal(value) end), '%', '%%'), '' order by place))
    from pg_db_role_setting, unnest(setconfig) with ordinality s (setting, place),
      split_part(setting, '=', 1) name, substr(setting, length(name) + 2) value
    where setrole = role_id and setdatabase = database_id having count(*) > 0);
end$$;

create or replace function pgsluice.describe_secrets(aspect text, id oid) returns jsonb language plpgsql as $$
declare body jsonb;
begin
  if aspect = 'powers' then
    select jsonb_build_object('kind', 'POWERS', 'undo', 'ALTER ROLE %1$s NOSUPERUSER NOREPLICATION NOBYPASSRLS',
      'identity', 'the SUPERUSER, REPLICATION and BYPASSRLS attributes of ' || id::regrole,
      'alter', concat_ws(' ', 'ALTER ROLE %1$s', case when rolsuper then 'SUPERUSER' else 'NOSUPERUSER' end,
        case when rolreplication then 'REPLICATION' else 'NOREPLICATION' end,
        case when rolbypassrls then 'BYPASSRLS' else 'NOBYPASSRLS' end))
    into body from pg_roles where oid = id and (rolsuper or rolreplication or rolbypassrls);
  elsif has_table_privilege('pg_authid', 'select') and has_table_privilege(session_user, 'pg_authid', 'select') then
    select jsonb_build_object('kind', 'PASSWORD', 'undo', 'ALTER ROLE %1$s PASSWORD NULL',
      'alter', 'ALTER ROLE %1$s PASSWORD ' || replace(quote_literal(rolpassword), '%', '%%'))
    into body from pg_authid where oid = id and rolpassword is not null;
  else
    select pgsluice.left_out('The source may not read pg_authid. Set the password on the target.')
    into body from pg_roles where oid = id and rolcanlogin;
  end if;
  return jsonb_build_object('name', pg_get_userbyid(id), 'identity', 'the password of ' || id::regrole,
    'needs', array['pg_authid:' || id]) || body;
end$$;

create or replace function pgsluice.global_keys(passwords boolean) returns setof text language plpgsql as $$
begin
  return query
    select aspect || ':' || oid from pg_roles, unnest('{pg_authid,powers,password}'::text[]) aspect
    where rolname !~ '^pg_' and (passwords or aspect <> 'password')
    union all select concat_ws(':', 'membership', member, roleid, grantor) from pg_auth_members
    where pg_get_userbyid(member) !~ '^pg_'
    union all select concat_ws(':', 'settings', setrole, setdatabase) from pg_db_role_setting
    union all select 'pg_database:' || oid from pg_database where oid >= 16384 or datname = current_database()
      or oid in (select setdatabase from pg_db_role_setting)
    union all select 'pg_tablespace:' || oid from pg_tablespace where oid >= 16384;
end$$;

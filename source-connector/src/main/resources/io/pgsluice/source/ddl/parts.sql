-- What descriptions of all kinds are made of.

-- An object's key. What Postgres makes along with another, such as a row type, has the other's.
create or replace function pgsluice.key_of(class oid, id oid) returns text language plpgsql as $$
declare whole record;
begin
  select refclassid, refobjid into whole from pg_depend
  where classid = class and objid = id and objsubid = 0 and (deptype = 'e' or deptype = 'i'
    and not (class = 'pg_class'::regclass and (select relkind from pg_class where oid = id) = 'S'))
  order by deptype limit 1;
  if found then
    return pgsluice.key_of(whole.refclassid, whole.refobjid);
  end if;
  return class::regclass || ':' || id;
end$$;

create or replace function pgsluice.needs(class oid, id oid) returns text[] language plpgsql as $$
begin
  return array(
    select pgsluice.key_of(d.refclassid, d.refobjid)
    from (select class, id union all select classid, objid from pg_depend
      where refclassid = class and refobjid = id and deptype = 'i'
        and classid in ('pg_class'::regclass, 'pg_rewrite'::regclass, 'pg_attrdef'::regclass)) part (classid, objid),
    lateral (select distinct refclassid, refobjid from pg_depend
      where classid = part.classid and objid = part.objid
        and (refobjid >= 16384 or refobjid = 2200 and refclassid = 'pg_namespace'::regclass)) d
    except select class::regclass || ':' || id order by 1);
end$$;

-- "ALL" stays that on a later Postgres, which may have more privileges.
create or replace function pgsluice.grants(acl aclitem[], sort "char", owner oid, number int default 0)
returns jsonb language plpgsql as $$
begin
  return (
    select coalesce(jsonb_agg(jsonb_build_object('column', number, 'grantable', is_grantable,
      'grantee', case when grantee <> 0 then pg_get_userbyid(grantee) end,
      'grantor', case when grantor <> owner then pg_get_userbyid(grantor) end,
      'privileges', case when number = 0 and cardinality(names) =
        (select count(*) from aclexplode(acldefault(sort, owner)) d where d.grantee = owner)
        then '{ALL}' else names end) order by place, is_grantable), '[]')
    from (
      select place, grantor, grantee, is_grantable, array_agg(privilege_type) as names
      from unnest(acl) with ordinality a (item, place), aclexplode(array[item]) group by 1, 2, 3, 4) g);
end$$;

create or replace function pgsluice.rights(acl aclitem[], sort "char", owner oid) returns jsonb
language plpgsql as $$
begin
  return jsonb_build_object('owner', pg_get_userbyid(owner), 'customGrants', acl is not null,
    'grants', case when acl is not null then pgsluice.grants(acl, sort, owner) else
      jsonb_build_array(jsonb_build_object('grantee', pg_get_userbyid(owner), 'privileges', array['ALL']))
      || case when sort in ('f', 'T', 'd') then jsonb_build_array(jsonb_build_object('privileges',
        case when sort = 'd' then array['CONNECT', 'TEMPORARY'] else array['ALL'] end)) else '[]' end end);
end$$;

-- A clause of ALTER, and the one that undoes it.
create or replace function pgsluice.option(applies boolean, make text, undo text, number int default 0)
returns jsonb language sql as $$
  select case when applies then
    pg_catalog.jsonb_build_array(pg_catalog.jsonb_build_object('column', number, 'set', make, 'reset', undo))
    else '[]' end
$$;

create or replace function pgsluice.assignments(options text[]) returns text language plpgsql strict as $$
begin
  return (select string_agg(format('%s=%L', split_part(o, '=', 1), substr(o, strpos(o, '=') + 1)), ', ')
    from unnest(options) o);
end$$;

create or replace function pgsluice.parameters(options text[], number int default 0) returns jsonb
language plpgsql as $$
begin
  if coalesce(cardinality(options), 0) = 0 then
    return '[]';
  end if;
  return pgsluice.option(true, 'SET (' || pgsluice.assignments(options) || ')',
    'RESET (' || (select string_agg(split_part(o, '=', 1), ', ') from unnest(options) o) || ')', number);
end$$;

create or replace function pgsluice.storage(r pg_class) returns jsonb language plpgsql as $$
begin
  -- A partitioned index takes its parameters only when it is made.
  return pgsluice.parameters(case when r.relkind <> 'I' then r.reloptions end || array(
      select 'toast.' || unnest(reloptions) from pg_class where oid = r.reltoastrelid))
    || pgsluice.option(r.reltablespace <> 0, 'SET TABLESPACE '
      || (select quote_ident(spcname) from pg_tablespace where oid = r.reltablespace), 'SET TABLESPACE pg_default')
    || pgsluice.option(r.relam > 2 and r.relkind not in ('i', 'I'), 'SET ACCESS METHOD '
      || (select quote_ident(amname) from pg_am where oid = r.relam), 'SET ACCESS METHOD heap');
end$$;

create or replace function pgsluice.firing(state "char") returns text language sql as $$
  select case state when 'O' then 'ENABLE' when 'D' then 'DISABLE' when 'A' then 'ENABLE ALWAYS'
    else 'ENABLE REPLICA' end
$$;

create or replace function pgsluice.left_out(reason text) returns jsonb language sql as $$
  select pg_catalog.jsonb_build_object('kind', 'OTHER', 'leftOut', reason)
$$;

-- What belongs to a table, a view or a domain. One with a parent is made by Postgres, for a partition.

create or replace function pgsluice.describe_constraint(id oid) returns jsonb language plpgsql as $$
declare
  c pg_constraint;
  body jsonb := '{}';
  head text;
begin
  select * into c from pg_constraint where oid = id;
  if c.contype = 'n' and c.conrelid <> 0 and not c.convalidated then
    return jsonb_build_object('relation', c.conrelid) || pgsluice.left_out('It is not valid at the source.');
  end if;
  -- An inherited check can be valid where its parent's is not.
  if c.contype = 'c' and not c.conislocal and c.convalidated then
    return (
      select jsonb_build_object('kind', 'CONSTRAINT', 'relation', c.conrelid, 'address', null,
        'needs', array['pg_class:' || c.conrelid, 'pg_constraint:' || p.oid],
        'alter', 'ALTER TABLE %1$s VALIDATE CONSTRAINT ' || replace(quote_ident(c.conname), '%', '%%'))
      from pg_inherits join pg_constraint p on p.conrelid = inhparent and p.conname = c.conname
      where inhrelid = c.conrelid and p.conislocal and not p.convalidated limit 1);
  end if;
  -- These come with a column, with a parent's constraint, or with a referenced table's partitions.
  if c.conrelid <> 0 and (c.contype = 'n' or c.contype = 'c' and not c.conislocal
      or c.conrelid = (select conrelid from pg_constraint where oid = c.conparentid)) then
    return null;
  end if;
  head := case when c.conrelid = 0 then 'ALTER DOMAIN ' || c.contypid::regtype
    else 'ALTER TABLE ' || c.conrelid::regclass end;
  if c.contype in ('p', 'u', 'x') then
    body := pgsluice.index_aspects(c.conindid);
  end if;
  return jsonb_build_object('name', c.conname, 'unchecked', not c.convalidated,
    'kind', case when c.conrelid = 0 then 'DOMAIN_CONSTRAINT' when c.contype = 'f' then 'FOREIGN_KEY' else 'CONSTRAINT' end,
    'parent', 'pg_constraint:' || nullif(c.conparentid, 0),
    'create', concat_ws('; ', format('%s ADD CONSTRAINT %I %s', head, c.conname, pg_get_constraintdef(id)), body ->> 'alter'),
    'alter', case when c.conparentid = 0 then nullif(concat(
      case when c.contype = 'f' then format('%s ALTER CONSTRAINT %I %s;', head, c.conname, case when c.condeferred
        then 'INITIALLY DEFERRED' when c.condeferrable then 'DEFERRABLE' else 'NOT DEFERRABLE' end) end,
      -- Only once it has been needed, since a target before Postgres 18 refuses it.
      case when c.contype = 'f' then format('%s ALTER CONSTRAINT %I ', head, c.conname)
        || case when to_jsonb(c) ->> 'conenforced' = 'false' then 'NOT ENFORCED;'
          when pgsluice.latest('pg_constraint:' || id) ->> 'alter' ~ ' ENFORCED;' then 'ENFORCED;' end end,
      case when c.contype in ('c', 'f') and c.convalidated then format('%s VALIDATE CONSTRAINT %I;', head, c.conname) end), '') end)
    || case when c.conrelid <> 0 then jsonb_build_object('relation', c.conrelid) else (
      select jsonb_build_object('owner', pg_get_userbyid(typowner), 'schema', nspname)
      from pg_type t join pg_namespace n on n.oid = typnamespace where t.oid = c.contypid) end
    || body;
end$$;

create or replace function pgsluice.describe_default(id oid) returns jsonb language plpgsql as $$
begin
  return (
    select jsonb_build_object('kind', 'DEFAULT', 'relation', adrelid, 'alter',
      format('ALTER TABLE ONLY %s ALTER %I SET DEFAULT %s', adrelid::regclass, attname, pg_get_expr(adbin, adrelid)))
    from pg_attrdef d join pg_attribute on attrelid = adrelid and attnum = adnum
    where d.oid = id and attgenerated = '');
end$$;

create or replace function pgsluice.describe_trigger(id oid) returns jsonb language plpgsql as $$
declare
  t pg_trigger;
  state text;
begin
  select * into t from pg_trigger where oid = id;
  state := format('ALTER TABLE ONLY %s %s TRIGGER %I', t.tgrelid::regclass, pgsluice.firing(t.tgenabled), t.tgname);
  return jsonb_build_object('kind', 'TRIGGER', 'relation', t.tgrelid, 'parent', 'pg_trigger:' || nullif(t.tgparentid, 0))
    || case when t.tgconstraint <> 0 or t.tgparentid <> 0
      then jsonb_build_object('create', pg_get_triggerdef(id) || '; ' || state, 'alter', state)
      else jsonb_build_object('alter', concat_ws('; ', overlay(pg_get_triggerdef(id) placing ' OR REPLACE' from 7 for 0),
        case when t.tgenabled <> 'O' then state end)) end;
end$$;

create or replace function pgsluice.describe_rule(id oid) returns jsonb language plpgsql as $$
begin
  return (
    select jsonb_build_object('kind', 'RULE', 'relation', ev_class,
      'alter', concat(overlay(pg_get_ruledef(id) placing ' OR REPLACE' from 7 for 0), case when relkind <> 'v'
        then format(' ALTER TABLE %s %s RULE %I', ev_class::regclass, pgsluice.firing(ev_enabled), rulename) end))
    from pg_rewrite r join pg_class c on c.oid = ev_class where r.oid = id);
end$$;

create or replace function pgsluice.describe_policy(id oid) returns jsonb language plpgsql as $$
begin
  return (
    select jsonb_build_object('kind', 'POLICY', 'relation', polrelid,
      'create', format('CREATE %s AS %s FOR %s %s', head, case when polpermissive then 'PERMISSIVE' else 'RESTRICTIVE' end,
        case polcmd when 'r' then 'SELECT' when 'a' then 'INSERT' when 'w' then 'UPDATE' when 'd' then 'DELETE' else 'ALL' end, tail),
      'alter', format('ALTER %s %s', head, tail))
    from pg_policy, format('POLICY %I ON %s', polname, polrelid::regclass) head, lateral (
      select concat('TO ', string_agg(case when member = 0 then 'PUBLIC' else member::regrole::text end, ', '),
        ' USING (' || pg_get_expr(polqual, polrelid) || ')', ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')')
      from unnest(polroles) member) t (tail)
    where oid = id);
end$$;

create or replace function pgsluice.describe_statistics(id oid) returns jsonb language plpgsql as $$
begin
  return (
    select jsonb_build_object('kind', 'STATISTICS', 'relation', stxrelid, 'owner', pg_get_userbyid(stxowner),
      'create', pg_get_statisticsobjdef(id),
      'options', pgsluice.option(stxstattarget >= 0, 'SET STATISTICS ' || stxstattarget, 'SET STATISTICS -1'))
    from pg_statistic_ext where oid = id);
end$$;

-- The table of descriptions. Rows are only added, so two transactions never wait for each other.
-- A key's highest version counts, and one with no description says that the object is gone.

select pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
create schema if not exists pgsluice;

do $$
begin
  -- Its owner could put code of their own in place of what follows.
  if not exists (select from pg_namespace join pg_roles r on r.oid = nspowner
      where nspname = 'pgsluice' and (rolsuper or rolname = current_user)) then
    raise insufficient_privilege using message = 'Schema pgsluice belongs to another role. Drop it first';
  end if;
end$$;

create table if not exists pgsluice.objects (
  version bigint generated always as identity primary key,
  key text not null,
  needs text[],
  description jsonb);
create index if not exists objects_by_key on pgsluice.objects (key, version);
create index if not exists objects_by_need on pgsluice.objects using gin (needs) with (fastupdate = off);

-- A member of pg_write_all_data needs no grant.
create or replace function pgsluice.refuse_others() returns trigger language plpgsql as $$
begin
  if not pg_catalog.has_schema_privilege('pgsluice', 'create') then
    raise insufficient_privilege using message = 'Only the capture writes descriptions';
  end if;
  return null;
end$$;
create or replace trigger guard before insert or update or delete or truncate on pgsluice.objects
  execute function pgsluice.refuse_others();

create or replace function pgsluice.latest(wanted text) returns jsonb language plpgsql as $$
begin
  return (select description from pgsluice.objects where key = wanted order by version desc limit 1);
end$$;

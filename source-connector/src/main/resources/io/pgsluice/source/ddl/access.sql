-- Default privileges may have given others a way to write descriptions, or to read password hashes.
do $$
declare grantee text;
begin
  for grantee in
    select 'public' union
    select (aclexplode(acl)).grantee::regrole::text from (
      select nspacl from pg_namespace where nspname = 'pgsluice'
      union all select relacl from pg_class where relnamespace = 'pgsluice'::regnamespace and relname ~ '^objects') a (acl)
    except select unnest(array['-', quote_ident(current_user)])
  loop
    execute format('revoke create on schema pgsluice from %1$s; revoke all on pgsluice.objects, pgsluice.objects_version_seq from %1$s', grantee);
    execute format('revoke all on function %s from %s', (
      select string_agg(oid::regprocedure::text, ', ') from pg_proc
      where pronamespace = 'pgsluice'::regnamespace and prosecdef), grantee);
  end loop;
end$$;

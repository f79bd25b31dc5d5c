package io.pgsluice.sink.ledger;

/** The tables in which a mirror keeps its objects, and the functions that it runs SQL through. */
final class MirrorLedger {
  static final String OBJECTS =
      """
      create table pgsluice._sluice_mirrors (
        sink text, prefix text, revision text not null, terms text not null, origin text not null, primary key (sink, prefix));
      create table pgsluice._sluice_inventory (
        sink text, prefix text, key text, detail text not null, primary key (sink, prefix, key));
      create view pgsluice._sluice_objects as
        select sink, prefix, lower(wanted ->> 'kind') as kind, wanted ->> 'identity' as name,
          case when skipped is not null then 'left out' when problem is null and copy -> 'version' = version then 'mirrored'
            else 'waiting' end as state, coalesce(skipped, problem) as reason
        from pgsluice._sluice_inventory, jsonb_to_record(detail::jsonb) o (version jsonb, wanted jsonb, copy jsonb, skipped text, problem text);
      create table pgsluice._sluice_sequences (
        sink text, prefix text, source_oid bigint, value bigint not null, called boolean not null, read_at bigint[] not null,
        primary key (sink, prefix, source_oid));
      create table pgsluice._sluice_ddl (
        sink text, prefix text, position int, statement text not null, primary key (sink, prefix, position));
      create function pgsluice._sluice_find(type text, names text[], arguments text[]) returns oid language plpgsql as $$
        begin
          return (pg_get_object_address(type, names, arguments)).objid;
        exception when syntax_error_or_access_rule_violation or invalid_schema_name or invalid_catalog_name then
          return null;
        end$$;
      create function pgsluice._sluice_execute(statements text) returns text language plpgsql as $$
        begin
          execute statements;
          return '';
        exception when object_in_use then
          return sqlerrm;
        end$$;
      create function pgsluice._sluice_job(ignored int) returns boolean language plpgsql as $$
        declare
          job text := current_setting('pgsluice.job', true);
          written bigint;
        begin
          if job <> '' then
            execute job;
            get diagnostics written = row_count;
            perform setval('pg_temp._sluice_written', written);
          end if;
          return false;
        end$$;
      create function pgsluice._sluice_as(owner text, job text, arguments text[]) returns bigint language plpgsql as $$
        declare stage text := 'pg_temp._sluice_as_' || quote_ident(owner)::regrole::oid;
        begin
          if to_regclass('pg_temp._sluice_written') is null then
            create temp sequence _sluice_written minvalue -1;
            grant update on pg_temp._sluice_written to public;
            create function pg_temp._sluice_predicate(int) returns boolean immutable language sql return pgsluice._sluice_job($1);
            grant execute on function pg_temp._sluice_predicate to public;
          end if;
          if to_regclass(stage) is null then
            execute format('create table %1$s (n int); alter table %1$s alter n set statistics 0; insert into %1$s values (1);'
              || 'create index on %1$s (n) where pg_temp._sluice_predicate(n); alter table %1$s owner to %2$I', stage, owner);
          end if;
          perform setval('pg_temp._sluice_written', -1), set_config('pgsluice.job', job, true);
          perform set_config('pgsluice.a' || place, argument, true) from unnest(arguments) with ordinality a (argument, place);
          execute 'analyze ' || stage;
          perform set_config('pgsluice.job', '', true);
          perform set_config('pgsluice.a' || place, '', true) from generate_subscripts(arguments, 1) place;
          return currval('pg_temp._sluice_written');
        end$$;
      grant execute on function pgsluice._sluice_job to public;
      revoke all on pgsluice._sluice_inventory, pgsluice._sluice_ddl from public;
      """;

  private MirrorLedger() {}
}

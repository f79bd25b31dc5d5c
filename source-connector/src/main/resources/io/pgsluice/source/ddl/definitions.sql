-- Types, routines, and the other objects of a database. An inert one runs no code when it is made.

create or replace function pgsluice.describe_type(id oid, name text) returns jsonb language plpgsql as $$
declare
  t pg_type;
  body jsonb;
  alteration text;
begin
  select * into t from pg_type where oid = id;
  if t.typtype = 'e' then
    select jsonb_build_object('values', coalesce(
      jsonb_agg(jsonb_build_object('id', oid::int8, 'label', enumlabel) order by enumsortorder), '[]'))
    into body from pg_enum where enumtypid = id;
  elsif t.typtype = 'c' then
    select jsonb_build_object('layout', jsonb_build_object('columns', pgsluice.columns(c)))
    into body from pg_class c where oid = t.typrelid;
  elsif t.typtype = 'r' then
    select jsonb_build_object('create', format('CREATE TYPE %s AS RANGE (%s)', name, concat_ws(', ',
      'subtype = ' || format_type(rngsubtype, null), 'multirange_type_name = ' || rngmultitypid::regtype,
      'collation = ' || nullif(rngcollation, 0)::regcollation, 'subtype_diff = ' || nullif(rngsubdiff, 0)::regproc,
      (select format('subtype_opclass = %s.%I', opcnamespace::regnamespace, opcname) from pg_opclass
        where oid = rngsubopc and not opcdefault))))
    into body from pg_range where rngtypid = id and rngcanonical = 0;
  elsif t.typtype = 'd' then
    -- From Postgres 17 on, NOT NULL is a constraint of its own.
    alteration := concat(format('ALTER DOMAIN %s %s;', name,
        coalesce('SET DEFAULT ' || pg_get_expr(t.typdefaultbin, 0), 'DROP DEFAULT')),
      case when current_setting('server_version_num')::int < 170000 then
        format(' ALTER DOMAIN %s %s NOT NULL', name, case when t.typnotnull then 'SET' else 'DROP' end) end);
    body := jsonb_build_object('kind', 'DOMAIN', 'alter', alteration, 'create', format('CREATE DOMAIN %s AS %s%s; %s',
      name, format_type(t.typbasetype, t.typtypmod), (select ' COLLATE ' || t.typcollation::regcollation from pg_type
        where oid = t.typbasetype and typcollation <> t.typcollation), alteration));
  end if;
  return coalesce('{"kind": "TYPE"}' || body || pgsluice.rights(t.typacl, 'T', t.typowner),
    pgsluice.left_out('pgsluice carries no type that needs code in C. Create it on the target.'));
end$$;

create or replace function pgsluice.aggregate_sql(p pg_proc) returns text language plpgsql as $$
declare modes constant jsonb := '{"r": "READ_ONLY", "s": "SHAREABLE", "w": "READ_WRITE"}';
begin
  return (
    select format('CREATE OR REPLACE AGGREGATE %s.%I(%s) (%s)', p.pronamespace::regnamespace, p.proname,
      coalesce(nullif(pg_get_function_arguments(p.oid), ''), '*'), concat_ws(', ',
      'sfunc = ' || aggtransfn, 'stype = ' || format_type(aggtranstype, null), 'sspace = ' || aggtransspace,
      'initcond = ' || quote_literal(agginitval), 'finalfunc = ' || nullif(aggfinalfn, 0)::regproc,
      case when aggfinalextra then 'finalfunc_extra' end, 'finalfunc_modify = ' || (modes ->> aggfinalmodify::text),
      'combinefunc = ' || nullif(aggcombinefn, 0)::regproc, 'serialfunc = ' || nullif(aggserialfn, 0)::regproc,
      'deserialfunc = ' || nullif(aggdeserialfn, 0)::regproc, 'msfunc = ' || nullif(aggmtransfn, 0)::regproc,
      'minvfunc = ' || nullif(aggminvtransfn, 0)::regproc, 'mstype = ' || format_type(nullif(aggmtranstype, 0), null),
      'msspace = ' || nullif(aggmtransspace, 0), 'minitcond = ' || quote_literal(aggminitval),
      'mfinalfunc = ' || nullif(aggmfinalfn, 0)::regproc, case when aggmfinalextra then 'mfinalfunc_extra' end,
      'mfinalfunc_modify = ' || (modes ->> aggmfinalmodify::text),
      (select format('sortop = OPERATOR(%s.%s)', oprnamespace::regnamespace, oprname) from pg_operator where oid = aggsortop),
      case when aggkind = 'h' then 'hypothetical' end,
      'parallel = ' || case p.proparallel when 's' then 'safe' when 'r' then 'restricted' else 'unsafe' end))
    from pg_aggregate where aggfnoid = p.oid);
end$$;

create or replace function pgsluice.describe_routine(id oid) returns jsonb language plpgsql as $$
declare p pg_proc;
begin
  select * into p from pg_proc where oid = id;
  return pgsluice.rights(p.proacl, 'f', p.proowner) || case p.prokind
    when 'a' then jsonb_build_object('kind', 'AGGREGATE', 'alter', pgsluice.aggregate_sql(p),
      'inert', (select agginitval is null and aggminitval is null from pg_aggregate where aggfnoid = id))
    else jsonb_build_object('kind', 'FUNCTION', 'alter', pg_get_functiondef(id), 'inert',
      p.proargdefaults is null and p.prosqlbody is null or not (select lanpltrusted from pg_language where oid = p.prolang)) end;
end$$;

create or replace function pgsluice.describe_text_search(class text, id oid, name text) returns jsonb
language plpgsql as $$
declare mapping text;
begin
  if class = 'pg_ts_config' then
    select format('ALTER TEXT SEARCH CONFIGURATION %s DROP MAPPING IF EXISTS FOR %s;', name, string_agg(quote_ident(alias), ', '))
      || coalesce(string_agg(' ALTER TEXT SEARCH CONFIGURATION ' || name || ' ADD MAPPING FOR ' || quote_ident(alias)
        || ' WITH ' || (select string_agg(mapdict::regdictionary::text, ', ' order by mapseqno)
          from pg_ts_config_map where mapcfg = id and maptokentype = tokid) || ';', ''), '')
    into mapping from pg_ts_config, ts_token_type(cfgparser) where oid = id;
  end if;
  return '{"kind": "TEXT_SEARCH"}'::jsonb || (
    select jsonb_build_object('owner', pg_get_userbyid(cfgowner), 'alter', mapping, 'create',
      format('CREATE TEXT SEARCH CONFIGURATION %s (parser = %s.%I); %s', name, prsnamespace::regnamespace, prsname, mapping))
    from pg_ts_config c join pg_ts_parser p on p.oid = cfgparser where class = 'pg_ts_config' and c.oid = id
    union all
    -- An option with no value is removed.
    select jsonb_build_object('owner', pg_get_userbyid(dictowner),
      'create', format('CREATE TEXT SEARCH DICTIONARY %s (template = %s.%I%s)', name, tmplnamespace::regnamespace,
        tmplname, ', ' || dictinitoption),
      'alter', format('ALTER TEXT SEARCH DICTIONARY %s (stopwords, accept, casesensitive%s)', name, ', ' || dictinitoption))
    from pg_ts_dict d join pg_ts_template t on t.oid = dicttemplate where class = 'pg_ts_dict' and d.oid = id
    union all
    select jsonb_build_object('create', format('CREATE TEXT SEARCH TEMPLATE %s (lexize = %s%s)', name, tmpllexize,
      ', init = ' || nullif(tmplinit, 0)::regproc))
    from pg_ts_template where class = 'pg_ts_template' and oid = id
    union all
    select jsonb_build_object('create', format('CREATE TEXT SEARCH PARSER %s (start = %s, gettoken = %s, end = %s, lextypes = %s%s)',
      name, prsstart, prstoken, prsend, prslextype, ', headline = ' || nullif(prsheadline, 0)::regproc))
    from pg_ts_parser where class = 'pg_ts_parser' and oid = id);
end$$;

create or replace function pgsluice.describe_definition(class text, id oid, name text) returns jsonb
language plpgsql as $$
begin
  case class
  when 'pg_namespace' then
    return (
      select jsonb_build_object('kind', 'SCHEMA', 'schema', nspname, 'create', 'CREATE SCHEMA ' || name)
        || pgsluice.rights(nspacl, 'n', nspowner)
      from pg_namespace where oid = id);
  when 'pg_extension' then
    -- The target may have other versions. The comment makes it update when the source does.
    return (
      select jsonb_build_object('kind', 'EXTENSION',
        'create', format('CREATE EXTENSION %s SCHEMA %s', name, extnamespace::regnamespace),
        'alter', concat(case when extrelocatable then format('ALTER EXTENSION %s SET SCHEMA %s; ', name, extnamespace::regnamespace) end,
          format('ALTER EXTENSION %s UPDATE /* %s */', name, md5(extversion))))
      from pg_extension where oid = id);
  when 'pg_collation' then
    return (
      select jsonb_build_object('kind', 'COLLATION', 'owner', pg_get_userbyid(collowner),
        'create', format('CREATE COLLATION %s (%s)', name, concat_ws(', ',
          'provider = ' || case collprovider when 'i' then 'icu' when 'b' then 'builtin' else 'libc' end,
          case when collprovider = 'c' then format('lc_collate = %L, lc_ctype = %L', collcollate, collctype)
            else format('locale = %L', coalesce(j ->> 'colllocale', j ->> 'colliculocale', collcollate)) end,
          'rules = ' || quote_literal(j ->> 'collicurules'), 'deterministic = ' || collisdeterministic)))
      from pg_collation c, to_jsonb(c) j where oid = id);
  when 'pg_event_trigger' then
    return (
      select jsonb_build_object('kind', 'EVENT_TRIGGER', 'owner', pg_get_userbyid(evtowner), 'alter', state,
        'create', format('CREATE EVENT TRIGGER %s ON %I%s EXECUTE FUNCTION %s; %s', name, evtevent,
          (select ' WHEN TAG IN (' || string_agg(quote_literal(tag), ', ') || ')' from unnest(evttags) tag),
          evtfoid::regprocedure, state))
      from pg_event_trigger, format('ALTER EVENT TRIGGER %s %s', name, pgsluice.firing(evtenabled)) state
      where oid = id and evtname !~ '^pgsluice_');
  when 'pg_default_acl' then
    return (
      select jsonb_build_object('kind', 'DEFAULT_PRIVILEGES', 'owner', pg_get_userbyid(defaclrole), 'customGrants', true,
        'schema', (select nspname from pg_namespace where oid = defaclnamespace),
        'grants', pgsluice.grants(defaclacl, translate(defaclobjtype::text, 'S', 's')::"char", defaclrole))
      from pg_default_acl where oid = id);
  else
    -- These are listed with what they are part of.
    return case when name !~ '^"?pgsluice_' and class !~ '^pg_(publication_|amop|amproc|largeobject)' then
      pgsluice.left_out('pgsluice does not carry this kind of object. Create it on the target.') end;
  end case;
end$$;

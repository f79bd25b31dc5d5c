package io.pgsluice.sink.ledger;

import io.pgsluice.postgres.Session;
import java.util.List;

/** Users' side of the holds: a view of them, and the functions that ask an epoch for a way out. */
public record HoldRequests(Session session) {
  static final String OBJECTS =
      """
      create table pgsluice._sluice_requests (hold text primary key, sink text, prefix text, way text not null);
      create view pgsluice._sluice_holds as
        select id, sink, prefix, source_schema, source_table, target_schema, target_table, lower(kind) as held,
          nullif("column", '') as source_column, reason,
          case when cells is not null then 'pgsluice._sluice_held_' || id end as values_table,
          array(select format('SELECT pgsluice.%s(%L);', call, id) from unnest(case
            when kind in ('COLUMN', 'CELLS') then '{release_hold,release_hold_as_new,discard_hold}'
            when kind in ('NAME', 'TABLE') then '{release_hold}'
            when kind = 'LEFTOVER' then '{discard_hold}' else '{}' end::text[]) call) as ways_out,
          lower(coalesce(r.way, h.way)) as asked
        from (select sink, prefix, source_schema, source_table, target_schema, target_table, detail
          from pgsluice._sluice_streams where needs_tending) s
        cross join json_to_recordset(detail::json -> 'holds')
          h (id text, kind text, "column" text, reason text, cells json, way text)
        left join (select hold as id, way from pgsluice._sluice_requests) r using (id);
      create function pgsluice._sluice_ask(wanted text, call text, chosen text) returns void
        language plpgsql as $$
        declare listed record;
        begin
          select * into listed from pgsluice._sluice_holds where id = lower(trim(wanted));
          if not found then
            raise 'There is no hold %. Take an id from pgsluice._sluice_holds', wanted;
          elsif listed.held = 'grouped' then
            return;
          elsif format('SELECT pgsluice.%s(%L);', call, listed.id) <> all (listed.ways_out) then
            raise '% does not end hold %. See its reason and ways_out in pgsluice._sluice_holds', call, wanted;
          end if;
          insert into pgsluice._sluice_requests values (listed.id, listed.sink, listed.prefix, chosen)
            on conflict (hold) do update set way = chosen;
        end$$;
      create function pgsluice.release_hold(id text) returns void
        return pgsluice._sluice_ask(id, 'release_hold', 'RELEASE');
      create function pgsluice.release_hold_as_new(id text) returns void
        return pgsluice._sluice_ask(id, 'release_hold_as_new', 'RELEASE_AS_NEW');
      create function pgsluice.discard_hold(id text) returns void
        return pgsluice._sluice_ask(id, 'discard_hold', 'DISCARD');
      create function pgsluice._sluice_fits(value text, own_type text, other_type text) returns boolean
        language plpgsql strict as $$
        declare same boolean;
        begin
          execute format('select $1::%2$s::text::%1$s::text = $1::%1$s::text', own_type, other_type)
            into same using value;
          return same;
        exception when data_exception or syntax_error or internal_error or integrity_constraint_violation then
          return false;
        end$$;
      """;

  public boolean any(String sink, String prefix) {
    return session.test(
        "select true from pgsluice._sluice_requests where sink = ? and prefix = ? and hold in"
            + " (select id from pgsluice._sluice_holds)",
        sink,
        prefix);
  }

  /** Within an epoch: the holds, with what has been asked of each. */
  public List<Hold> take(List<Hold> holds) {
    return holds.stream()
        .map(
            hold ->
                session
                    .first(
                        "delete from pgsluice._sluice_requests where hold = ? returning way",
                        row -> hold.asked(Hold.Way.valueOf(row.getString(1))),
                        hold.id())
                    .orElse(hold))
        .toList();
  }
}

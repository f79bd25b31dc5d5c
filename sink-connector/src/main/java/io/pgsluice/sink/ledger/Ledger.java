package io.pgsluice.sink.ledger;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;

/**
 * Creates the sink's own tables. All sinks of a database share them, so that a table has one owner.
 */
public final class Ledger {
  public static final String SCHEMA = "pgsluice";
  private static final int FORMAT = 1;

  /** The stage and its progress are unlogged, so a crash takes both and never one alone. */
  private static final String TABLES =
      """
      create table pgsluice._sluice_format (version int primary key);
      create table pgsluice._sluice_fence (
        sink text, prefix text, generation bigint not null default 0, position text,
        as_of timestamptz, applied_at timestamptz, sealed_at timestamptz, primary key (sink, prefix));
      create table pgsluice._sluice_loads (
        sink text, topic text, partition int, next_offset bigint not null,
        primary key (sink, topic, partition));
      create table pgsluice._sluice_definitions (id text primary key, topic text not null, body text not null);
      create index on pgsluice._sluice_definitions (topic);
      create table pgsluice._sluice_syncs (
        sink text, prefix text, source_schema text, source_table text, started_at timestamptz,
        ended_at timestamptz, rows bigint, error text,
        primary key (sink, prefix, source_schema, source_table, started_at));
      create table pgsluice._sluice_streams (
        sink text, prefix text, source_schema text, source_table text, target_schema text, target_table text,
        state text not null, reason text, rows_read bigint, rows_estimated bigint, synced_at timestamptz,

        needs_tending boolean not null, lineage text, formerly text, detail text not null, reading_since timestamptz,
        primary key (sink, prefix, source_schema, source_table), unique (target_schema, target_table));
      create index on pgsluice._sluice_streams (lineage);
      create index on pgsluice._sluice_streams (formerly) where formerly is not null;
      create table pgsluice._sluice_reports (
        sink text, prefix text, reporter text, message text not null, reported_at timestamptz not null,
        primary key (sink, prefix, reporter));
      create unlogged table pgsluice._sluice_progress (
        sink text, topic text, partition int, next_offset bigint not null,
        primary key (sink, topic, partition));
      create unlogged table pgsluice._sluice_stage (
        sink text, topic text, partition int, first_offset bigint, run text not null, batch bigint not null,
        definition text not null, payload bytea not null, staged_at timestamptz not null default now(),
        primary key (sink, topic, partition, first_offset));
      alter table pgsluice._sluice_stage alter payload set storage external;
      create index on pgsluice._sluice_stage (sink, run, batch);
      create view pgsluice._sluice_tables as
        select sink, prefix, source_schema, source_table, target_schema, target_table, coalesce(state, 'waiting') as state,
          nullif(concat_ws(' ', reason, reports), '') as reason, rows_read, rows_estimated,
          coalesce(synced_at, case when state = 'streaming' then as_of end) as as_of,
          case when state = 'streaming' or synced_at is not null
            then greatest(now() - coalesce(synced_at, as_of), '0') end as lag
        from pgsluice._sluice_streams full join (
            select sink, prefix, string_agg(message, ' ' order by reporter) as reports from pgsluice._sluice_reports
            where reported_at > now() - interval '1 minute' group by sink, prefix) recent using (sink, prefix)
          left join pgsluice._sluice_fence using (sink, prefix);
      """;

  private Ledger() {}

  public static void ensure(Session session) {
    if (!exists(session)) {
      session.transaction(
          () -> {
            Schemas.ensure(session, SCHEMA);
            Schemas.lockCatalog(session);
            if (!exists(session)) {
              session.execute(
                  TABLES
                      + HoldRequests.OBJECTS
                      + MirrorLedger.OBJECTS
                      + "insert into pgsluice._sluice_format values ("
                      + FORMAT
                      + ")");
            }
            return true;
          });
    }
    checkFormat(session);
  }

  public static boolean exists(Session session) {
    return session.test(
        "select true from pg_tables where schemaname = ? and tablename = '_sluice_format'", SCHEMA);
  }

  public static void checkFormat(Session session) {
    if (!session.test("select version = ? from pgsluice._sluice_format", FORMAT)) {
      throw SluiceException.fatal(
          "The tables in schema pgsluice were written by a later pgsluice. Upgrade the sink");
    }
  }
}

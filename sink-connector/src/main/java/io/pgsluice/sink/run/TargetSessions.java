package io.pgsluice.sink.run;

import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.SessionGroup;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.ledger.Ledger;

/** Opens the sink's sessions. */
public final class TargetSessions {
  /**
   * The search path is the role's own, for users' triggers. A frozen task must not keep its locks.
   */
  private static final String SETUP =
      "reset search_path; set lock_timeout = '5s'; set plan_cache_mode = force_custom_plan; set"
          + " work_mem = '32MB'; set idle_in_transaction_session_timeout = ";

  /** Postgres' own default, pglz, takes most of the time that large values need. */
  private static final String PREFER_LZ4 =
      """
      select set_config(name, 'lz4', false) from pg_catalog.pg_settings
      where name = 'default_toast_compression' and source = 'default' and 'lz4' = any (enumvals)\
      """;

  private TargetSessions() {}

  public static SessionHolder holder(SinkConfig config) {
    Dsn dsn = config.settings().dsn();
    SessionGroup group = new SessionGroup("sink " + config.name());
    return new SessionHolder(
        dsn,
        session -> {
          group.join(session);
          // A session is opened anew after each lock timeout.
          group.endSilent(session, dsn.timeout());
          session.execute(SETUP + dsn.timeout().toMillis());
          session.execute(PREFER_LZ4);
          Ledger.ensure(session);
          session.execute(Planner.byIndexSql("session"));
        });
  }
}

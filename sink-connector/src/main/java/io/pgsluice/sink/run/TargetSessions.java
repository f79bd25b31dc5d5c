package io.pgsluice.sink.run;

import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.apply.Planner;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ledger.Ledger;

/** Opens the sink's sessions. */
public final class TargetSessions {
  /**
   * The search path is the role's own, for users' triggers. A frozen task must not keep its locks.
   */
  private static final String SETUP =
      "reset search_path; set lock_timeout = '5s'; set idle_in_transaction_session_timeout = '60s';"
          + " set plan_cache_mode = force_custom_plan; set work_mem = '32MB'; ";

  private TargetSessions() {}

  public static SessionHolder holder(SinkConfig config) {
    return new SessionHolder(
        config.settings().dsn(),
        session -> {
          Ledger.ensure(session);
          session.execute(SETUP + Planner.byIndexSql("session"));
        });
  }
}

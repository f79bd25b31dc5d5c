package io.pgsluice.sink.run;

import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionGroup;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.ledger.Ledger;
import java.util.Locale;
import java.util.function.Predicate;

/** Opens the sink's sessions. */
public final class TargetSessions {
  /** A frozen task must not keep its locks. */
  private static final String SETUP =
      "set lock_timeout = '5s'; set plan_cache_mode = force_custom_plan; set"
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
        config.mirrors() ? dsn.keepingPlansOverDdl() : dsn,
        session -> {
          group.join(session);
          // A session is opened anew after each lock timeout.
          group.endSilent(session, dsn.timeout());
          session.execute(SETUP + dsn.timeout().toMillis());
          // A warehouse's triggers may rely on the role's own search path.
          if (!config.mirrors()) {
            session.execute("reset search_path");
          }
          session.execute(PREFER_LZ4);
          Ledger.ensure(session);
          session.execute(Planner.byIndexSql("session"));
          if (config.mirrors()) {
            // An epoch builds the keys of the tables that it fills.
            prepareMirror(config, session, name -> name.contains("maintenance"));
          }
        });
  }

  /** For the work between a mirror's epochs. The next epoch's commit makes it durable. */
  static SessionHolder builder(SinkConfig config) {
    return new SessionHolder(
        config.settings().dsn().keepingPlansOverDdl(),
        session -> {
          new SessionGroup("sink " + config.name()).join(session);
          session.execute(
              "set synchronous_commit = off; "
                  + SETUP
                  + config.settings().dsn().timeout().toMillis());
          prepareMirror(config, session, name -> true);
        });
  }

  /**
   * Triggers stay silent, and no role's schema is searched, since any could hold an operator that
   * runs with the sink's rights.
   */
  static void prepareMirror(SinkConfig config, Session session, Predicate<String> buildSettings) {
    config
        .settings()
        .get(MirrorSettings.BUILD_SETTINGS)
        .forEach(
            (name, value) -> {
              if (buildSettings.test(name.toLowerCase(Locale.ROOT))) {
                session.text("select pg_catalog.set_config(?, ?, false)", name, value);
              }
            });
    session.execute(
        "set search_path = pg_catalog, pg_temp; set session_replication_role = replica; set"
            + " check_function_bodies = off; set default_tablespace = ''; set client_min_messages ="
            + " error");
    session.texts(
        "select set_config(name, 'off', false) from pg_settings where name = 'event_triggers' and"
            + " current_setting('is_superuser')::bool");
  }
}

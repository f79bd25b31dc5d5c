package io.pgsluice.sink.run;

import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ledger.Fence;
import io.pgsluice.sink.ledger.Ledger;
import io.pgsluice.sink.ledger.Schemas;
import java.util.List;

/** Finds what would keep the sink from writing to its target. It changes nothing. */
public final class TargetChecks {
  /**
   * Only the source knows its schemas, so {@code public} is assumed where the role can use no
   * other.
   */
  private static final String ANY_WRITABLE_SCHEMA =
      "select true from pg_namespace where nspname !~ '^(pg_|pgsluice$)' and"
          + " has_schema_privilege(oid, 'create')";

  private TargetChecks() {}

  public static void check(SinkConfig config, Problems problems) {
    if (!problems.concerns(Settings.DSN) && TargetDatabase.toCreate(config)) {
      config
          .settings()
          .checkServer(
              problems,
              TargetDatabase::maintenance,
              session -> {
                if (!session.test(
                    "select rolcreatedb or rolsuper from pg_roles where rolname = current_user")) {
                  problems.add(
                      MirrorSettings.CREATE,
                      "The role may not create databases. Run: ALTER ROLE "
                          + Sql.name(session.text("select current_user"))
                          + " CREATEDB;");
                }
              });
    } else if (!problems.concerns(Settings.DSN)
        && config.mirrors()
        && TargetDatabase.missing(config)) {
      problems.add(
          Settings.DSN, "The database does not exist. Create it, or set target.create to true");
    } else {
      config.settings().checkServer(problems, session -> check(config, session, problems));
    }
  }

  private static void check(SinkConfig config, Session session, Problems problems) {
    if (session.test("select current_setting('transaction_read_only')::bool")) {
      problems.add(Settings.DSN, "The database is read-only for this role. Connect to the primary");
    }
    if (Ledger.exists(session)) {
      ledger(config, session, problems);
    } else {
      Schemas.problem(session, Ledger.SCHEMA)
          .ifPresent(problem -> problems.add(Settings.DSN, problem));
    }
    if (config.mirrors()) {
      mirror(config, session, problems);
      return;
    }
    String named = config.settings().get(SinkConfig.TARGET_SCHEMA);
    if (named.isEmpty() && !session.test(ANY_WRITABLE_SCHEMA)) {
      Schemas.problem(session, "public")
          .ifPresent(
              problem ->
                  problems.add(
                      SinkConfig.TARGET_SCHEMA,
                      problem
                          + " If no table goes there, set target.schema or create the"
                          + " schemas that they go to"));
    } else if (!named.isEmpty()) {
      Schemas.problem(session, named)
          .ifPresent(problem -> problems.add(SinkConfig.TARGET_SCHEMA, problem));
    }
  }

  private static void mirror(SinkConfig config, Session session, Problems problems) {
    try {
      TargetSessions.prepareMirror(config, session, name -> true);
    } catch (SluiceException e) {
      if (e.reason().contains("session_replication_role")) {
        problems.add(
            Settings.DSN,
            "A mirror's role must be able to silence triggers. Use a superuser, or from Postgres 15"
                + " on run: GRANT SET ON PARAMETER session_replication_role TO "
                + Sql.name(session.text("select current_user"))
                + ";");
      } else {
        problems.add(MirrorSettings.BUILD_SETTINGS, "Postgres refuses one of them: " + e.reason());
      }
    }
  }

  private static void ledger(SinkConfig config, Session session, Problems problems) {
    List<String> grants =
        session.texts(
            """
            select format('GRANT %I TO %I;', pg_get_userbyid(relowner), current_user)
            from pg_class c join pg_namespace n on n.oid = relnamespace
            where nspname = ? and relname = '_sluice_format' and not pg_has_role(relowner, 'usage')\
            """,
            Ledger.SCHEMA);
    grants.forEach(
        grant ->
            problems.add(
                Settings.DSN,
                "Another role owns the tables in schema pgsluice, which all sinks of a database"
                    + " share. Run: "
                    + grant));
    if (grants.isEmpty()) {
      Ledger.checkFormat(session);
      Fence.all(session, config.name()).stream()
          .filter(Fence::sealed)
          .forEach(fence -> problems.add(Settings.DSN, fence.sealedReason()));
    }
  }
}

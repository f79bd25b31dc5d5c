package io.pgsluice.sink.run;

import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ledger.Ledger;
import java.util.List;
import java.util.Optional;

/** Finds what would keep the sink from writing to its target. It changes nothing. */
public final class TargetChecks {
  private TargetChecks() {}

  public static void check(SinkConfig config, Problems problems) {
    config
        .settings()
        .tryConnect(problems)
        .ifPresent(
            session -> {
              try (session) {
                if (session.test("select current_setting('transaction_read_only')::bool")) {
                  problems.add(
                      Settings.DSN,
                      "The database is read-only for this role. Connect to the primary");
                }
                if (Ledger.exists(session)) {
                  ledger(session, problems);
                } else {
                  schema(session, Ledger.SCHEMA)
                      .ifPresent(problem -> problems.add(Settings.DSN, problem));
                }
                String named = config.settings().get(SinkConfig.TARGET_SCHEMA);
                if (!named.isEmpty()) {
                  schema(session, named)
                      .ifPresent(problem -> problems.add(SinkConfig.TARGET_SCHEMA, problem));
                }
              } catch (SluiceException e) {
                problems.add(Settings.DSN, "The server could not be checked: " + e.reason());
              }
            });
  }

  private static void ledger(Session session, Problems problems) {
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
    }
  }

  private static Optional<String> schema(Session session, String schema) {
    return session
        .texts(
            """
            select case when n.oid is null then format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)
              else format('GRANT USAGE, CREATE ON SCHEMA %I TO %I;', name, current_user) end
            from (select ?::text) wanted (name) left join pg_namespace n on nspname = name
            where not coalesce(has_schema_privilege(n.oid, 'create') and has_schema_privilege(n.oid, 'usage'),
              has_database_privilege(current_database(), 'create'))\
            """,
            schema)
        .stream()
        .findFirst()
        .map(grant -> "The role may not create tables in schema " + schema + ". Run: " + grant);
  }
}

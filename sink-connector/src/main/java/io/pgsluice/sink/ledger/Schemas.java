package io.pgsluice.sink.ledger;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.Optional;

/** The schemas that the sink creates tables in. */
public final class Schemas {
  private Schemas() {}

  /** The right that the role lacks, with the statement that grants it. */
  public static Optional<String> problem(Session session, String schema) {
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

  /** Within a transaction. It looks first, since IF NOT EXISTS needs the right to create. */
  public static void ensure(Session session, String schema) {
    problem(session, schema)
        .ifPresent(
            problem -> {
              throw SluiceException.fatal(problem);
            });
    String exists = "select true from pg_namespace where nspname = ?";
    if (!session.test(exists, schema)) {
      lockCatalog(session);
      if (!session.test(exists, schema)) {
        session.execute("create schema " + Sql.name(schema));
      }
    }
  }

  /** Keeps two sinks from creating the same object at once. */
  static void lockCatalog(Session session) {
    session.execute("select pg_advisory_xact_lock(hashtext('pgsluice'))");
  }
}

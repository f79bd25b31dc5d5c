package io.pgsluice.sink.ddl;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;

/** Takes the lock that DDL needs, without keeping a table's readers queued for long. */
public record TableLock(Session session, boolean patient) {
  private static final int TRIES = 5;

  /**
   * Throws {@link Obstacle} if others keep it. The wait outlasts autovacuum's, which then gives
   * way.
   */
  void take(TableName table) {
    String usual = session.text("show lock_timeout");
    for (int tries = patient ? TRIES : 1; tries > 0; tries--) {
      try {
        session.inSavepoint(
            () -> {
              session.execute(
                  "set local lock_timeout = "
                      + (patient ? 2000 : 50)
                      + "; lock "
                      + Sql.name(table)
                      + "; set local lock_timeout = "
                      + Sql.literal(usual));
            });
        return;
      } catch (SluiceException e) {
        if (!e.lockTimedOut()) {
          throw e;
        }
        // Lets the queries through that have queued meanwhile.
        session.execute("select pg_sleep(" + (tries > 1 ? 0.5 : 0) + ")");
      }
    }
    throw new Obstacle(
        "Other sessions keep " + table + " locked; the hold ends by itself once they do not.");
  }
}

package io.pgsluice.sink.run;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.config.SinkConfig;

/** Creates the target's database, where the settings ask for that. */
public final class TargetDatabase {
  private TargetDatabase() {}

  public static void ensure(SinkConfig config) {
    if (toCreate(config)) {
      Dsn dsn = config.settings().dsn();
      try (Session session = Session.open(maintenance(dsn))) {
        session.execute(
            "create database "
                + Sql.name(
                    dsn.database().isEmpty()
                        ? session.text("select session_user")
                        : dsn.database()));
      }
    }
  }

  static boolean toCreate(SinkConfig config) {
    return config.settings().get(MirrorSettings.CREATE) && missing(config);
  }

  static boolean missing(SinkConfig config) {
    try {
      Session.open(config.settings().dsn()).close();
      return false;
    } catch (SluiceException e) {
      return e.hasState("3D000");
    }
  }

  static Dsn maintenance(Dsn dsn) {
    return dsn.withDatabase("postgres");
  }
}

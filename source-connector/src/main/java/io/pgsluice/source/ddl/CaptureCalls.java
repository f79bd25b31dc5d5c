package io.pgsluice.source.ddl;

import io.pgsluice.postgres.Session;
import io.pgsluice.source.config.CaptureSettings;
import io.pgsluice.source.config.SourceConfig;

/** The installed capture's functions. */
public final class CaptureCalls {
  private CaptureCalls() {}

  /** A text that changes with the schema. */
  public static String catalogVersion(Session session) {
    return session.text("select pgsluice.catalog_version()");
  }

  /** Records how the roles, and if asked the schema, differ from their descriptions. */
  public static void compare(Session session, SourceConfig config, boolean schema) {
    session.text(
        "select pgsluice.compare(?, ?)::text",
        schema,
        config.settings().get(CaptureSettings.PASSWORDS));
  }
}

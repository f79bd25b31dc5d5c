package io.pgsluice.source.ddl;

import io.pgsluice.catalog.Description;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.source.config.CaptureSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.slot.Publisher;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The capture's objects in the source's database. */
public record Installation(SourceConfig config, Session session) {
  private static final Logger LOG = LoggerFactory.getLogger(Installation.class);
  private static final String SCRIPT_ENTRY = "capture.script";

  public static void check(SourceConfig config, Problems problems) {
    if (config.capture().any() && !problems.concerns(Settings.DSN)) {
      config
          .settings()
          .checkServer(problems, session -> new Installation(config, session).check(problems));
    }
  }

  /**
   * Installs or upgrades them, if the role may. Returns the version of the catalog that this has
   * described, if it has.
   */
  Optional<String> ensure() {
    problem()
        .ifPresent(
            problem -> {
              throw SluiceException.fatal(problem);
            });
    if (complete() || !mayInstall()) {
      return Optional.empty();
    }
    String version =
        session.transaction(
            () -> {
              session.execute(
                  "select pg_advisory_xact_lock(hashtext('pgsluice')); "
                      + Script.of(config.capture().triggers()));
              String before = CaptureCalls.catalogVersion(session);
              session.execute(Script.FILL);
              return before;
            });
    LOG.info("Installed the capture in schema pgsluice");
    return Optional.of(version);
  }

  boolean triggersWork() {
    return !config.capture().triggers()
        || session.test(
            "select count(*) = 2 from pg_event_trigger where evtname in ('pgsluice_changed',"
                + " 'pgsluice_dropped') and evtenabled <> 'D'");
  }

  private void check(Problems problems) {
    problem().ifPresent(problem -> problems.add(CaptureSettings.DDL, problem));
    if (!complete() && !mayInstall() && !session.standby()) {
      problems.attach(
          SCRIPT_ENTRY, Script.forAdministrator(session.text("select current_user"), publishing()));
    }
  }

  private Optional<String> problem() {
    if (session.standby()) {
      return Optional.of(
          "Descriptions are written to a table, which a standby cannot do. Connect to the primary");
    }
    if (session.test(
        "select not rolsuper and rolname <> current_user from pg_namespace join pg_roles r on r.oid"
            + " = nspowner where nspname = 'pgsluice'")) {
      return Optional.of(
          "Schema pgsluice belongs to a role that is neither this one nor a superuser, and that"
              + " could forge descriptions. Drop it");
    }
    return current() || mayInstall()
        ? Optional.empty()
        : Optional.of(
            "The role may not install or upgrade the capture. Have a superuser run the script that"
                + " validating this configuration returns as "
                + SCRIPT_ENTRY
                + ". Or set ddl.triggers to false, which needs only CREATE on the database");
  }

  private boolean complete() {
    return current() && triggersWork();
  }

  private boolean current() {
    return session.test(
        """
        select obj_description(c.oid, 'pg_class') = ? and has_table_privilege(c.oid, 'select')
        from pg_class c join pg_namespace n on n.oid = relnamespace where nspname = 'pgsluice' and relname = 'objects'\
        """,
        Script.MARK);
  }

  /** A managed service's administrator can make event triggers too. */
  private boolean mayInstall() {
    return session.test(
        """
        select (not ? or exists (select from pg_roles where pg_has_role(oid, 'member')
            and (rolsuper and rolname = current_user or rolname in ('rds_superuser', 'cloudsqlsuperuser', 'azure_pg_admin'))))
          and coalesce((select pg_has_role(nspowner, 'usage') from pg_namespace where nspname = 'pgsluice'),
            has_database_privilege(current_database(), 'create'))\
        """,
        config.capture().triggers());
  }

  /**
   * Only its owner can publish the table. The role gets a publication that it can add its own
   * tables to.
   */
  private String publishing() {
    return Publisher.handOverSql(session, config, Description.TABLE);
  }
}

package io.pgsluice.source.slot;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.catalog.Description;
import io.pgsluice.config.ColumnPattern;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Settings;
import io.pgsluice.config.Spelling;
import io.pgsluice.config.TablePattern;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.config.CaptureSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.source.table.MaskCoverage;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.Optional;

/** Finds everything on the server that would keep the source from running. It changes nothing. */
public final class Preflight {
  private final SourceConfig config;
  private final Session session;
  private final Problems problems;

  private Preflight(SourceConfig config, Session session, Problems problems) {
    this.config = config;
    this.session = session;
    this.problems = problems;
  }

  public static void check(SourceConfig config, Problems problems) {
    config
        .settings()
        .checkServer(
            problems,
            session -> {
              Preflight preflight = new Preflight(config, session, problems);
              if (config.followsLog()) {
                preflight.server();
                preflight.rightToReplicate();
                preflight.slot();
              }
              preflight.names();
              preflight.tables();
            });
  }

  private void server() {
    if (!session.text("show wal_level").equals("logical")) {
      problems.add(
          Settings.DSN,
          "wal_level is not logical. Run this and restart Postgres (on RDS, set"
              + " rds.logical_replication to 1): ALTER SYSTEM SET wal_level = logical;");
    }
    if (session.standby() && session.majorVersion() < 16) {
      problems.add(
          Settings.DSN,
          "The server is a standby, which can decode its log from Postgres 16 on. Connect to the"
              + " primary, or use another sync");
    } else if (session.standby() && session.text("show hot_standby_feedback").equals("off")) {
      problems.add(
          Settings.DSN,
          "A vacuum on the primary would invalidate the slot of this standby. Run here: ALTER"
              + " SYSTEM SET hot_standby_feedback = on; SELECT pg_reload_conf();");
    }
  }

  /** Probed, since a managed service may grant it otherwise than by the role's flag. */
  private void rightToReplicate() {
    try (Session replication =
        Session.openForReplication(config.settings().dsn(), config.streamName())) {
      Server.identify(replication);
    } catch (SluiceException e) {
      String role = Sql.name(session.text("select session_user"));
      String remedy =
          e.hasState("53300")
              ? raise("max_wal_senders")
              : session.test("select true from pg_roles where rolname = 'rds_replication'")
                  ? "Run: GRANT rds_replication TO " + role + ";"
                  : "Run: ALTER ROLE " + role + " REPLICATION;";
      problems.add(
          Settings.DSN, "A replication connection is refused. " + e.reason() + " " + remedy);
    }
  }

  private void slot() {
    Optional<Slot> slot = Slot.find(session, config.slot());
    slot.flatMap(Slot::problem).ifPresent(problem -> problems.add(SourceConfig.SLOT, problem));
    if (!config.settings().connect("name").isEmpty()
        && session.test(
            "select application_name <> ? from pg_replication_slots join pg_stat_replication on pid"
                + " = active_pid where slot_name = ?",
            config.streamName(),
            config.slot())) {
      problems.add(
          SourceConfig.SLOT,
          "Something else is streaming from slot "
              + config.slot()
              + ". Give each source a topic.prefix and a slot of its own");
    }
    List<String> idle = Slot.idle(session, config.slot());
    idle.forEach(problems::warn);
    if (slot.isEmpty()
        && session.test(
            "select count(*) >= current_setting('max_replication_slots')::int from"
                + " pg_replication_slots")) {
      problems.add(
          SourceConfig.SLOT,
          "No replication slot is free. Drop one that nothing uses with pg_drop_replication_slot. "
              + raise("max_replication_slots"));
      idle.forEach(text -> problems.add(SourceConfig.SLOT, text));
    }
  }

  private String raise(String limit) {
    return "To have more, run this and restart Postgres: ALTER SYSTEM SET "
        + limit
        + " = "
        + session.text("select current_setting(?)::int + 10", limit)
        + ";";
  }

  private void names() {
    List<Catalog.Listed> listed = Catalog.list(session);
    config
        .settings()
        .get(SourceConfig.TABLES)
        .forEach(pattern -> named(SourceConfig.TABLES.name(), pattern, listed));
    config
        .settings()
        .get(SourceConfig.TABLES_EXCLUDE)
        .forEach(pattern -> named(SourceConfig.TABLES_EXCLUDE.name(), pattern, listed));
    config
        .settings()
        .get(CaptureSettings.SCHEMA_ONLY)
        .forEach(pattern -> named(CaptureSettings.SCHEMA_ONLY.name(), pattern, listed));
    config
        .settings()
        .overrides()
        .forEach(override -> named(override.key(), override.tables(), listed));
  }

  private void named(String setting, TablePattern pattern, List<Catalog.Listed> listed) {
    if (pattern.wildcard()) {
      return;
    }
    List<Catalog.Listed> matches =
        listed.stream().filter(table -> pattern.matches(table.name())).toList();
    if (matches.isEmpty()) {

      problems.add(
          setting,
          "There is no table "
              + pattern
              + ". Create it, or correct the name."
              + Spelling.suggestion(
                  pattern.qualified(),
                  listed.stream().map(table -> table.name().toString()).toList()));
    } else if (matches.size() > 1) {
      problems.add(
          setting,
          pattern
              + " could mean several tables. Write one of "
              + Sql.list(matches, table -> Sql.name(table.name())));
    } else if (!matches.get(0).replicable()
        && config.followsLog(matches.get(0).name())
        && !matches.get(0).name().equals(Description.TABLE)) {
      problems.add(
          setting,
          pattern
              + " is a view, a partition, or a foreign or unlogged table, and has no changes of its"
              + " own to send. Name the table behind it, make it logged, or use another sync");
    }
  }

  /** A wildcard that finds nothing would let through what it is meant to keep out. */
  private void misspeltRestriction(Settings.ForTables override, List<SourceTable> selected) {
    if (selected.isEmpty()
        || !override.tables().wildcard()
        || !List.of(SyncSettings.COLUMNS_EXCLUDE, SyncSettings.FILTER)
            .contains(override.setting())) {
      return;
    }
    List<String> columns =
        selected.stream()
            .filter(table -> override.tables().matches(table.name()))
            .flatMap(table -> table.catalog().columnNames().stream())
            .toList();
    if (columns.isEmpty()) {
      problems.add(
          override.key(), "No selected table matches " + override.tables() + ". Correct it");
    } else if (override.value() instanceof List<?> patterns) {
      patterns.stream()
          .map(ColumnPattern.class::cast)
          .filter(pattern -> !pattern.wildcard() && columns.stream().noneMatch(pattern::excludes))
          .forEach(
              pattern ->
                  problems.add(
                      override.key(),
                      "No table has a column "
                          + pattern
                          + ". Correct it, or write "
                          + pattern
                          + "* for columns that are yet to come."
                          + Spelling.suggestion(pattern.toString(), columns)));
    }
  }

  private void tables() {
    Optional<Publication> existing = Publication.find(session, config.publication());
    List<SourceTable> selected = Publisher.preview(session, config, List.of());
    MaskCoverage.unmatched(config, selected)
        .forEach(finding -> problems.add(finding.setting(), finding.text()));
    config.settings().overrides().forEach(override -> misspeltRestriction(override, selected));
    List<SourceTable> tables = selected.stream().filter(SourceTable::followsLog).toList();
    boolean mayCreate =
        !session.standby()
            && session.test("select has_database_privilege(current_database(), 'create')");
    boolean ownsAll = tables.stream().allMatch(table -> table.catalog().root().owned());
    boolean needsAdministrator =
        config.followsLog() && existing.isEmpty() && !(mayCreate && ownsAll);
    selected.stream()
        .flatMap(table -> table.findings().stream())
        .distinct()
        .filter(
            finding ->
                !(needsAdministrator && finding.setting().equals(SourceConfig.PUBLICATION.name())))
        .forEach(finding -> problems.add(finding.setting(), finding.text()));
    if (needsAdministrator) {
      List<SourceTable> publishable =
          tables.stream().filter(table -> !table.virtualColumnInIdentity()).toList();
      String forTables =
          publishable.isEmpty()
              ? ""
              : " FOR TABLE " + Sql.list(publishable, table -> "ONLY " + Sql.name(table.name()));
      problems.add(
          SourceConfig.PUBLICATION,
          (session.standby()
                  ? "A standby cannot create the publication. On the primary, run: "
                  : "To create the publication the role must own the tables and have CREATE on the"
                      + " database. Otherwise have an administrator run: ")
              + TableChecks.identityFirst(publishable)
              + Publication.createSql(session, config.publication(), forTables));
    }
  }
}
